/** Whether a workflow file is a program to run, and not JSON to read. */
export const isModule = (path: string): boolean => /\.m?[jt]s$/i.test(path);

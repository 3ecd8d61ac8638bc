export const isTypeScript = (path: string): boolean => /\.m?ts$/i.test(path);

/** Whether a workflow file is a program to run, and not JSON to read. */
export const isModule = (path: string): boolean => /\.m?js$/i.test(path) || isTypeScript(path);

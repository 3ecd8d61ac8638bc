import { parsePath } from "../../files/parse-path.ts";

export function templateProblems(template: string): string[] {
  try {
    parsePath(template);
    return [];
  } catch (error) {
    return [(error as Error).message];
  }
}

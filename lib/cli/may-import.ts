import { readFileSync, statSync } from "node:fs";
import { isModule } from "./module-path.ts";

/** Beyond this, reading the file twice costs more than it can save. */
const mostBytes = 4 * 2 ** 20;

/** The ways in which a snippet loads a module, and what could hide them: a comment, an escape, UTF-16. */
const loading = /import(\s|\\[nrt])*[(/]|getBuiltinModule|\\u00[2-7]|\0/;

/** False only for a file whose JavaScript, if it has any, is sure to load no module. */
export function mayImport(path: string): boolean {
  try {
    const stats = statSync(path);
    // A pipe can be read only once.
    return (
      isModule(path) ||
      !stats.isFile() ||
      stats.size > mostBytes ||
      loading.test(readFileSync(path, "latin1"))
    );
  } catch {
    // The command says what is wrong with the file.
    return true;
  }
}

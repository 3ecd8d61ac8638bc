import type { Warn } from "./codec.ts";
import { excerpt } from "./file-error.ts";

/** Gives each column a name of its own: `column3` for the third if it has none, `a_2` for a second `a`. */
export function nameColumns(header: readonly (string | null)[], warn: Warn, unnamed = "column"): string[] {
  const written = new Set(header);
  const taken = new Set<string>();
  const changes: string[] = [];
  const names = header.map((given, at) => {
    const base = given || `${unnamed}${at + 1}`;
    let name = base;
    for (let copy = 2; taken.has(name) || (name !== given && written.has(name)); copy++)
      name = `${base}_${copy}`;
    taken.add(name);
    if (name !== given) changes.push(`column ${at + 1} is called ${excerpt(name)}`);
    return name;
  });
  if (changes.length > 0) {
    warn(
      `some column names are empty or repeated, so ${changes.slice(0, 5).join(", ")}${changes.length > 5 ? " and so on" : ""}.`,
    );
  }
  return names;
}

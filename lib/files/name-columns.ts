import type { Warn } from "./codec.ts";
import { excerpt } from "./file-error.ts";

/** Gives each column a name of its own: `column3` for the third if it has none, `a_2` for a second `a`. */
export function nameColumns(header: readonly (string | null)[], warn: Warn, unnamed = "column"): string[] {
  const written = new Set(header);
  const taken = new Set<string>();
  const copies = new Map<string, number>();
  const changes: string[] = [];
  const names = header.map((given, at) => {
    const base = given || `${unnamed}${at + 1}`;
    let name = base;
    while (taken.has(name) || (name !== given && written.has(name))) {
      copies.set(base, (copies.get(base) ?? 1) + 1);
      name = `${base}_${copies.get(base)}`;
    }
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

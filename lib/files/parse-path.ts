/** Literal text, or a variable's name followed by the fields to take from it. */
export type PathPart = string | readonly string[];

/** Splits `out/{key.city}.csv` into its parts. `{{` and `}}` are literal braces. */
export function parsePath(path: string): PathPart[] {
  return Array.from(path.matchAll(/\{\{|\}\}|\{[^{}]*\}|[{}]|[^{}]+/g), ([part]) => {
    if (part === "{{" || part === "}}") return part.slice(1);
    if (!/^[{}]/.test(part)) return part;
    if (/^\{[\p{ID_Start}_$][\p{ID_Continue}$]*(\.[^.]+)*\}$/u.test(part))
      return part.slice(1, -1).split(".");
    throw new Error(
      `${part} in the path is not a variable such as {i} or {key.city}. For a literal brace, write {{ or }}.`,
    );
  });
}

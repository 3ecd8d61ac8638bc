// For code that is written at run time, since it is quicker than code that serves every table.

type Written<T> = (items: readonly unknown[]) => T;

const MOST_KNOWN = 256;
const known = new Map<string, unknown>();

/** The code of an object with these keys. */
export function objectLiteral(
  names: readonly string[],
  codeOf: (name: string, at: number) => string,
): string {
  // Only as a computed key is `__proto__` an ordinary one.
  const keyOf = (name: string): string => (name === "__proto__" ? '["__proto__"]' : JSON.stringify(name));
  return `{ ${names.map((name, at) => `${keyOf(name)}: ${codeOf(name, at)}`).join()} }`;
}

/**
 * A function of one list, whose items are `c0`, `c1` and so on in `body`. The same code gives the same function.
 * Undefined where a page's content security policy forbids compiling.
 */
export function compileIfAllowed<T>(items: number, body: string): Written<T> | undefined {
  const code = `var [${Array.from({ length: items }, (_, at) => `c${at}`).join()}] = items; ${body}`;
  if (!known.has(code)) {
    if (known.size === MOST_KNOWN) known.clear();
    known.set(code, compile(code));
  }
  return known.get(code) as Written<T> | undefined;
}

function compile(code: string): unknown {
  try {
    // oxlint-disable-next-line typescript/no-implied-eval -- names enter as JSON strings only
    return new Function("items", code);
  } catch (error) {
    if (error instanceof EvalError) return undefined;
    throw error;
  }
}

import { andThen } from "../../../actors/awaitable.ts";
import type { Snippet, Variables } from "../host.ts";

type Source = (scope: Variables) => unknown;

/** Turns what a forgotten `return` would get wrong in silence into an error. Other functions come back as they are. */
export function guardMissingReturn({ name, kind, ofLoop }: Snippet, source: Source, text: string): Source {
  if (!text.endsWith("}") || /\breturn\b|\[native code\]/.test(text)) return source;
  if (name === "where" || name === "condition") return mustAnswer(source);
  return ofLoop && kind === "statements" ? mustNotAssign(source) : source;
}

/** `({ i }) => { i < 3 }` would be false every time. */
function mustAnswer(source: Source): Source {
  return (scope) =>
    andThen(source(scope), (value) => {
      if (value === undefined) throw new TypeError(`the function gives no answer, since it has no "return"`);
      return value;
    });
}

/** `(scope) => { scope.total += 1 }` would change only a copy. */
function mustNotAssign(source: Source): Source {
  return (scope) => {
    const given: Variables = { __proto__: Object.getPrototypeOf(scope) as object, ...scope };
    return andThen(source(given), (value) => {
      const name = Object.keys(given).find((each) => !Object.is(given[each], scope[each]));
      if (name === undefined) return value;
      throw new TypeError(
        `setting ${JSON.stringify(name)} on the scope changes no variable; return its new value`,
      );
    });
  };
}

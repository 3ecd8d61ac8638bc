// The language cannot look into a closure, but Node's inspector can. It needs no port, and pauses nothing.
import type { Runtime, Session } from "node:inspector";

/** V8's own form: the kind of a scope, and a copy of its bindings. */
export interface EnclosingScope {
  readonly description: string;
  readonly object: Readonly<Record<string, unknown>>;
}

type Answer = Pick<Runtime.EvaluateReturnType, "result"> &
  Pick<Runtime.GetPropertiesReturnType, "internalProperties">;

const PASSAGE = "dalsegno.closure";
let session: Session | null | undefined;

/** The scopes around a function, innermost first. None where there is no inspector, as in a browser. */
export function scopesOf(code: object): readonly EnclosingScope[] {
  if (session === undefined) session = connect();
  if (!session) return [];
  const passage: { value: unknown } = { value: code };
  const expression = `globalThis[Symbol.for("${PASSAGE}")].value`;
  Reflect.set(globalThis, Symbol.for(PASSAGE), passage);
  try {
    const { result } = post("evaluate", { expression, objectGroup: PASSAGE });
    const { internalProperties } = post("getProperties", {
      objectId: result.objectId,
      ownProperties: true,
    });
    const objectId = internalProperties?.find(({ name }) => name === "[[Scopes]]")?.value?.objectId;
    if (!objectId) return [];
    post("callFunctionOn", { objectId, functionDeclaration: `function () { ${expression} = this }` });
    return Array.from(passage.value as ArrayLike<EnclosingScope>);
  } finally {
    Reflect.deleteProperty(globalThis, Symbol.for(PASSAGE));
    post("releaseObjectGroup", { objectGroup: PASSAGE });
  }
}

function connect(): Session | null {
  try {
    const made = new (process.getBuiltinModule("node:inspector").Session)();
    made.connect();
    return made;
  } catch {
    return null;
  }
}

/** A session with its own thread is answered at once. */
function post(method: string, parameters: object): Answer {
  let outcome: [Error | null, unknown] | undefined;
  session!.post(`Runtime.${method}`, parameters, (error, answer) => (outcome = [error, answer]));
  if (outcome![0]) throw outcome![0];
  return outcome![1] as Answer;
}

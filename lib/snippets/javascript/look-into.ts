// The language cannot look into a closure or a private field, but Node's inspector can. It needs no port, and pauses
// nothing. Where there is no inspector, as in a browser, nothing is found.
import type { Debugger, Runtime, Session } from "node:inspector";

/** V8's own form: the kind of a scope, and a copy of its bindings. */
export interface EnclosingScope {
  readonly description: string;
  readonly object: Readonly<Record<string, unknown>>;
}

type Answer = Pick<Runtime.EvaluateReturnType, "result"> &
  Partial<Record<"internalProperties" | "privateProperties", Runtime.InternalPropertyDescriptor[]>>;

const PASSAGE = "dalsegno.closure";
const LIBRARY = /^node:|[/\\]node_modules[/\\]/;
let session: Session | null | undefined;
/** By V8's id of the script. */
const libraries = new Map<string, boolean>();

/** The scopes around a function, innermost first. */
export function scopesOf(code: object): readonly EnclosingScope[] {
  return Array.from((hiddenIn(code, /^\[\[Scopes/)[0]?.[1] ?? []) as ArrayLike<EnclosingScope>);
}

/** Whether a function is the engine's, Node's or a package's. */
export function isOfLibrary(code: object): boolean {
  const script = (hiddenIn(code, /^\[\[FunctionLocation/)[0]?.[1] as Debugger.Location | undefined)?.scriptId;
  if (script === undefined) return true;
  if (!libraries.has(script)) {
    libraries.set(script, false);
    // It tells of every script at once.
    session!.on("Debugger.scriptParsed", ({ params }) =>
      libraries.set(params.scriptId, LIBRARY.test(params.url)),
    );
    session!.post("Debugger.enable");
    session!.post("Debugger.disable");
    session!.removeAllListeners("Debugger.scriptParsed");
  }
  return libraries.get(script)!;
}

/** An object's private fields, and those that V8 names in double brackets, as far as their names match. */
export function hiddenIn(object: object, names: RegExp): [string, unknown][] {
  if (session === undefined) session = connect();
  if (!session) return [];
  const passage: { value: unknown } = { value: object };
  const expression = `globalThis[Symbol.for("${PASSAGE}")].value`;
  Reflect.set(globalThis, Symbol.for(PASSAGE), passage);
  try {
    const { objectId } = post("evaluate", { expression, objectGroup: PASSAGE }).result;
    const { internalProperties = [], privateProperties = [] } = post("getProperties", {
      objectId,
      ownProperties: true,
    });
    const functionDeclaration = `(value) => { ${expression} = value }`;
    return [...internalProperties, ...privateProperties].flatMap(({ name, value }) => {
      if (!value || !names.test(name)) return [];
      post("callFunctionOn", { objectId, functionDeclaration, arguments: [value] });
      return [[name, passage.value]];
    });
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

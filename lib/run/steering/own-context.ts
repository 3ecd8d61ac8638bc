/** Gives a function that does work in the present `AsyncLocalStorage` context, whoever calls it. */
export function ownContext(): <T>(work: () => T) => T {
  const hooks = globalThis.process?.getBuiltinModule?.("node:async_hooks");
  return hooks?.AsyncLocalStorage.snapshot() ?? ((work) => work());
}

import { useLayoutEffect } from "preact/hooks";

/** Runs an action for each key, by `KeyboardEvent.key`, unless the key is meant for a field or the browser. */
export function useKeys(actions: Readonly<Record<string, (() => void) | undefined>>): void {
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const { key, target, ctrlKey, metaKey, altKey } = event;
      const action = actions[key];
      const owners =
        key === " " ? "input, select, button, summary, [role=button]" : "input:not([type=range]), select";
      if (!action || ctrlKey || metaKey || altKey || (target as Element).matches(owners)) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}

import { useLayoutEffect } from "preact/hooks";

const FIELDS = "input:not([type=range]), select, textarea";

/**
 * Runs an action for each key, such as `r`, `Shift+x` or `ArrowLeft`, unless the key is meant for what has the
 * focus, or for the browser.
 */
export function useKeys(actions: Readonly<Record<string, (() => void) | undefined>>): void {
  useLayoutEffect(() => {
    function onKey(event: KeyboardEvent): void {
      const { key, target, ctrlKey, metaKey, altKey } = event;
      const action = actions[nameOf(event)];
      if (!action || ctrlKey || metaKey || altKey || (target as Element).closest(ownersOf(key))) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  });
}

/** A letter's case says nothing, since Caps Lock changes it. A sign may need Shift to be typed at all. */
function nameOf({ key, shiftKey }: KeyboardEvent): string {
  if (key.length === 1 && !/[a-z]/i.test(key)) return key;
  return `${shiftKey ? "Shift+" : ""}${key.length === 1 ? key.toLowerCase() : key}`;
}

function ownersOf(key: string): string {
  if (key === " ") return `${FIELDS}, input, button, summary, [role=button]`;
  return /^(Arrow|Home|End)/.test(key) ? `${FIELDS}, .rows, .scrolls, .outline, .grid` : FIELDS;
}

import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { JournalCommand } from "../../journal/protocol.ts";
import type { Command } from "../../protocol.ts";
import { post } from "../post.ts";

interface Props {
  readonly label: string;
  /** The command for the form's fields, in their order. */
  readonly command: (values: string[]) => Command | JournalCommand;
  readonly onDone?: () => void;
  readonly onEscape?: () => void;
  readonly children: ComponentChildren;
}

/** Sends a command made of what the user typed. If that is refused, it says why and keeps the text. */
export function CommandForm({ label, command, onDone, onEscape, children }: Props): VNode {
  const [refusal, setRefusal] = useState<string>();
  const isSending = useRef(false);

  async function submit(form: HTMLFormElement): Promise<void> {
    const fields = [...form.querySelectorAll<HTMLInputElement | HTMLSelectElement>("input, select")];
    if (isSending.current) return;
    isSending.current = true;
    setRefusal(undefined);
    await post("command", command(fields.map(({ value }) => value))).finally(
      () => (isSending.current = false),
    );
    form.reset();
    onDone?.();
  }

  return (
    <form
      aria-label={label}
      onKeyDown={(event) => {
        if (event.key === "Escape" && onEscape) {
          event.stopPropagation();
          onEscape();
        }
        if (event.key !== "Enter" || event.target instanceof HTMLButtonElement) return;
        // A select would open, and a key that is held down would go on to answer the next question.
        event.preventDefault();
        if (!event.repeat) event.currentTarget.requestSubmit();
      }}
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget).catch((error: Error) => setRefusal(error.message));
      }}
    >
      {children}
      {refusal && (
        <p class="refusal" role="alert">
          {refusal}
        </p>
      )}
    </form>
  );
}

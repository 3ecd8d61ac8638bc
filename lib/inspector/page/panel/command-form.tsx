import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import type { Command } from "../../protocol.ts";
import { post } from "../post.ts";

interface Props {
  readonly label: string;
  /** The command for the form's fields, in their order. */
  readonly command: (values: string[]) => Command;
  readonly onDone?: () => void;
  readonly children: ComponentChildren;
}

/** Sends a command made of what the user typed. If that is refused, it says why and keeps the text. */
export function CommandForm({ label, command, onDone, children }: Props): VNode {
  const [refusal, setRefusal] = useState<string>();

  async function submit(form: HTMLFormElement): Promise<void> {
    const fields = [...form.querySelectorAll<HTMLInputElement | HTMLSelectElement>("input, select")];
    setRefusal(undefined);
    await post("command", command(fields.map(({ value }) => value)));
    form.reset();
    onDone?.();
  }

  return (
    <form
      aria-label={label}
      onSubmit={(event) => {
        event.preventDefault();
        submit(event.currentTarget).catch((error: Error) => setRefusal(error.message));
      }}
    >
      {children}
      {refusal && <p class="refusal">{refusal}</p>}
    </form>
  );
}

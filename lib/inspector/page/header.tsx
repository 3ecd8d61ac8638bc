import type { VNode } from "preact";
import { isOver } from "../trace/is-over.ts";
import type { Command, View } from "../protocol.ts";
import { Icon } from "./icon.tsx";
import { toneOf } from "./tone.ts";
import { useKeys } from "./use-keys.ts";
import { shorten } from "./wording.ts";

interface Props {
  readonly view: View;
  readonly mode: string;
  readonly connected: boolean;
  /** The loop that Step goes through, if not the innermost. */
  readonly loop: string | undefined;
  readonly steer: (command: Command) => void;
}

export function Header({ view, mode, connected, loop, steer }: Props): VNode {
  const { title, source, status } = view;
  const canSteer = source === "live" && connected && !isOver(status);
  const when = (allowed: boolean, command: Command) =>
    canSteer && allowed ? () => steer(command) : undefined;
  const pause = when(status === "running", { type: "pause" });
  const resume = when(status === "paused", { type: "resume" });
  const step = when(true, { type: "step", loop });
  const cancel = when(true, { type: "cancel" });
  useKeys({ " ": pause ?? resume, p: pause, r: resume, s: step, X: cancel });

  const controls = [
    { name: "resume", label: "Resume", key: "R", action: resume },
    { name: "pause", label: "Pause", key: "P", action: pause },
    {
      name: "step",
      label: loop === undefined ? "Step" : `Step ${shorten(loop, 16)}`,
      key: "S",
      action: step,
    },
    { name: "cancel", label: "Cancel", key: "Shift X", action: cancel },
  ] as const;
  const shown = source === "truncatedTrace" ? "cut short" : status;

  return (
    <header>
      <span class="brand">
        <Icon name="segno" />
        dalsegno
      </span>
      <h1>{title}</h1>
      <span class={`badge tone-${toneOf(shown)}`} role="status">
        {shown}
      </span>
      <span class="quiet">{source === "live" ? mode : `${mode} · recorded`}</span>
      <span class="spacer" />
      {source === "live" &&
        controls.map(({ name, label, key, action }) => (
          <button key={name} class={`control ${name}`} aria-label={label} disabled={!action} onClick={action}>
            <Icon name={name} />
            {label}
            <kbd>{key}</kbd>
          </button>
        ))}
      <button
        class="plain"
        aria-label="Switch between light and dark"
        title="Light or dark"
        onClick={switchTheme}
      >
        <Icon name="theme" />
      </button>
    </header>
  );
}

function switchTheme(): void {
  const { style } = document.documentElement;
  const isDark = style.colorScheme
    ? style.colorScheme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

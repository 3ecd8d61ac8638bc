import type { VNode } from "preact";
import { isOver } from "../trace/is-over.ts";
import type { Command, View } from "../protocol.ts";
import { goalOfStep, whyNot } from "../goal.ts";
import type { Roster } from "./roster.ts";
import { Icon } from "./icon.tsx";
import { toneOf } from "./tone.ts";
import { useKeys } from "./use-keys.ts";
import { useTheme } from "./use-theme.ts";

interface Props {
  readonly roster: Roster;
  readonly view: View;
  readonly connected: boolean;
  /** The loop that Step goes through, if not the innermost. */
  readonly loop: string | undefined;
  readonly steer: (command: Command) => void;
}

export function Header({ roster, view, connected, loop, steer }: Props): VNode {
  const { title, source, status } = view;
  const { mode } = roster.workflow;
  const switchTheme = useTheme();
  const canSteer = source === "live" && connected && !isOver(status);
  const when = (allowed: boolean, command: Command) =>
    canSteer && allowed ? () => steer(command) : undefined;
  const goal = goalOfStep(roster.workflow, loop);
  const noStep = goal ? whyNot(goal, view.places) : "the workflow has no loop";
  const pause = when(status === "running", { type: "pause" });
  const resume = when(status !== "running", { type: "resume" });
  const step = when(!noStep, { type: "step", loop });
  const cancel = when(true, { type: "cancel" });
  useKeys({ " ": pause ?? resume, p: pause, r: resume, s: step, "Shift+x": cancel });

  const controls = [
    { name: "resume", label: "Resume", key: "R", action: resume },
    { name: "pause", label: "Pause", key: "P", action: pause },
    {
      name: "step",
      label: loop === undefined ? "Step" : `Step ${roster.shortId(loop, 16)}`,
      key: "S",
      action: step,
    },
    { name: "cancel", label: "Cancel", key: "Shift X", action: cancel },
  ] as const;
  const shown = source === "truncatedTrace" ? "cut short" : status;
  const awaited = new Set(view.busy.map((id) => roster.shortId(roster.byId.get(id)?.operators[0] ?? id, 24)));

  return (
    <header>
      <span class="brand">
        <Icon name="segno" />
        dalsegno
      </span>
      <h1>{title}</h1>
      <span class={`badge tone-${toneOf(shown)}`} role="status">
        {shown}
        {shown === "pausing" && awaited.size > 0 && `, waiting for ${[...awaited].slice(0, 3).join(", ")}`}
      </span>
      <span class="quiet">{source === "live" ? mode : `${mode} · recorded`}</span>
      <span class="spacer" />
      {source === "live" &&
        controls.map(({ name, label, key, action }) => (
          <button
            key={name}
            class={`control ${name}`}
            aria-label={label}
            title={name === "step" && noStep ? `There is no step to take: ${noStep}` : undefined}
            disabled={!action}
            onClick={action}
          >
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

import type { VNode } from "preact";
import { isOver } from "../trace/is-over.ts";
import type { Command, View } from "../protocol.ts";
import { goalOfStep, whyNot } from "../goal.ts";
import type { Roster } from "./roster.ts";
import { Banner } from "./banner.tsx";
import { Icon } from "./icon.tsx";
import { toneOf } from "./tone.ts";
import { useKeys } from "./use-keys.ts";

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
  const canSteer = source === "live" && connected && !isOver(status) && status !== "cancelling";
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
  const awaited = new Set(
    view.underWay.flatMap(({ operator, state }) =>
      operator !== undefined && state === "running" ? roster.shortId(operator, 24) : [],
    ),
  );

  return (
    <Banner title={title}>
      <span class={`badge tone-${toneOf(shown)}`} role="status">
        {shown}
        {(shown === "pausing" || shown === "cancelling") &&
          awaited.size > 0 &&
          `, waiting for ${[...awaited].slice(0, 3).join(", ")}`}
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
    </Banner>
  );
}

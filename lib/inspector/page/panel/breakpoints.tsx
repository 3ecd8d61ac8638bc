import type { VNode } from "preact";
import type { Command } from "../../protocol.ts";
import type { TracedBreakpoint } from "../../trace/records.ts";
import { Icon } from "../icon.tsx";
import type { CardProps } from "./card-props.ts";
import { CommandForm } from "./command-form.tsx";

function same(a: TracedBreakpoint, b: TracedBreakpoint): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** The command that adds a breakpoint, or takes it away. */
function setting({ view }: CardProps, breakpoint: TracedBreakpoint, isSet: boolean): Command {
  const others = view.breakpoints.filter((each) => !same(each, breakpoint));
  return { type: "setBreakpoints", breakpoints: isSet ? [...others, breakpoint] : others };
}

export function BreakpointSwitch(props: CardProps & { breakpoint: TracedBreakpoint; label: string }): VNode {
  const { view, breakpoint, label } = props;
  const isSet = view.breakpoints.some((each) => same(each, breakpoint));
  return (
    <CommandForm label={label} command={() => setting(props, breakpoint, !isSet)}>
      <button class="switch" aria-pressed={isSet}>
        {label}
      </button>
    </CommandForm>
  );
}

export function ConditionForm(props: CardProps & { loop: string }): VNode {
  const { loop } = props;
  return (
    <CommandForm
      label={`Breakpoint in ${loop}`}
      command={([when = ""]) => setting(props, { loop, when }, true)}
    >
      <label>
        Pause when
        <input type="text" required placeholder="an expression" />
      </label>
      <button>Add</button>
    </CommandForm>
  );
}

/** All the breakpoints, or those of one loop. */
export function BreakpointList(props: CardProps & { loop?: string }): VNode {
  const { view, loop } = props;
  const listed = view.breakpoints.filter((each) =>
    loop === undefined ? !("onFailure" in each) : "loop" in each && each.loop === loop,
  );
  return (
    <div class="breakpoints">
      {listed.map((each) => (
        <CommandForm
          key={JSON.stringify(each)}
          label="Breakpoint"
          command={() => setting(props, each, false)}
        >
          <span class="what">
            {"before" in each && `Before ${each.before}`}
            {"loop" in each && (
              <>
                In {each.loop}, when <code>{each.when}</code>
              </>
            )}
          </span>
          <button class="plain" aria-label="Remove the breakpoint">
            <Icon name="close" />
          </button>
        </CommandForm>
      ))}
    </div>
  );
}

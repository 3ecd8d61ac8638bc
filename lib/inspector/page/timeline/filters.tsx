import type { VNode } from "preact";
import type { MessageKind } from "../../trace/records.ts";
import type { Filter } from "../../protocol.ts";
import type { Roster } from "../roster.ts";

const labels: Record<MessageKind, string> = {
  control: "DCMs",
  state: "State frames",
  data: "Data frames",
  store: "Store writes",
};

export const everything: Filter = { kinds: Object.keys(labels) as MessageKind[], path: [] };

interface Props {
  readonly roster: Roster;
  readonly filter: Filter;
  readonly setFilter: (filter: Filter) => void;
}

export function Filters({ roster, filter, setFilter }: Props): VNode {
  const { loops } = roster.workflow;
  const nest = filter.loop === undefined ? [] : (roster.loops.get(filter.loop)?.nest ?? []);

  function toggle(kind: MessageKind): void {
    const kinds = everything.kinds.filter((each) => filter.kinds.includes(each) !== (each === kind));
    setFilter({ ...filter, kinds });
  }

  function setLoop(position: number): void {
    const loop = loops[position];
    setFilter({ ...filter, loop: loop?.start, path: loop?.nest.map(() => null) ?? [] });
  }

  function setIteration(depth: number, typed: number): void {
    setFilter({
      ...filter,
      path: filter.path.with(depth, Number.isSafeInteger(typed) && typed >= 0 ? typed : null),
    });
  }

  return (
    <>
      {everything.kinds.map((kind) => (
        <button
          key={kind}
          class={`chip kind-${kind}`}
          aria-pressed={filter.kinds.includes(kind)}
          onClick={() => toggle(kind)}
        >
          {labels[kind]}
        </button>
      ))}
      {loops.length > 0 && (
        <select
          aria-label="Filter by loop"
          value={loops.findIndex(({ start }) => start === filter.loop)}
          onChange={({ currentTarget }) => setLoop(Number(currentTarget.value))}
        >
          <option value={-1}>All loops</option>
          {loops.map(({ start }, position) => (
            <option key={start} value={position}>
              {roster.shortId(start, 24)}
            </option>
          ))}
        </select>
      )}
      {nest.map((loop, depth) => (
        <label key={`${filter.loop}:${loop}`}>
          {nest.length > 1 ? roster.shortId(loop, 12) : "iteration"}
          <input
            type="number"
            min={0}
            placeholder="any"
            aria-label={`Iteration of ${loop}`}
            value={filter.path[depth] ?? ""}
            onInput={({ currentTarget }) => setIteration(depth, currentTarget.valueAsNumber)}
          />
        </label>
      ))}
    </>
  );
}

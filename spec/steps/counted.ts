import { range, step } from "../../lib/index.ts";

/** A step that notes each attempt, and by default gives how many there have been. */
export function counted(options = {}, run = (_argument, _context, number): unknown => number, name = "paid") {
  const attempts = [];
  const paid = step(
    name,
    (argument, context) => run(argument, context, attempts.push({ argument, ...context })),
    options,
  );
  return { paid, attempts };
}

/** A loop over `count` rows whose body adds the column `v`. */
export function rowLoop(count, snippet, loopOptions = {}, mapOptions = {}) {
  const source = typeof count === "number" ? range(count) : count;
  return source.loop({
    id: "rows",
    each: { rows: 1 },
    ...loopOptions,
    body: (one) => one.map({ v: snippet }, { id: "work", ...mapOptions }),
  });
}

export const errorOf = (running) =>
  running.then(
    () => {
      throw new Error("it did not fail");
    },
    (error) => error,
  );

export const column = ({ rows }) => rows.map(({ v }) => v);

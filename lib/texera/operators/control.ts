import * as v from "valibot";
import { blankOr, count, name, orVariable, variableIn } from "../fields.ts";
import { type Step, translation } from "../translation.ts";

const snippet = blankOr(v.string(), "");

/** A blank snippet takes its default. */
function written(snippets: Readonly<Record<string, string>>): Record<string, string> {
  return Object.fromEntries(Object.entries(snippets).filter(([, code]) => code.trim() !== ""));
}

export const loopStart = translation({ initialization: snippet, output: snippet }, (snippets, { input }) => [
  // With no snippet of its own the loop would be JavaScript's, and a udf expects Python's variables.
  { type: "loopStart", input: input(), initialization: "i = 0", ...written(snippets) },
]);

export const loopEnd = translation({ update: snippet, condition: snippet }, (snippets, { inputs }) => {
  const ids = inputs();
  return [{ type: "loopEnd", input: ids.length === 1 ? ids[0] : ids, ...written(snippets) }];
});

export const branch = translation(
  { conditionName: name },
  ({ conditionName }, { input, add, inLoop, hasState, warn }) => {
    let rows = input(1);
    if (!hasState) {
      warn("it is in no loop and no state reaches it, so all rows take its True port.");
      return {
        ports: {
          False: [{ type: "limit", input: rows, count: 0 }],
          True: [{ type: "limit", input: rows, count: null }],
        },
      };
    }
    const state = input(0);
    if (state !== rows) rows = add(withStateOf([state], rows));
    // A JSON string is a Python string too, so the name stays text.
    const named = inLoop && variableIn(conditionName);
    const variable = `globals()[${named ? `globals()["${named}"]` : JSON.stringify(conditionName)}]`;
    return {
      ports: {
        False: [{ type: "filter", input: rows, where: `not ${variable}` }],
        True: [{ type: "filter", input: rows, where: variable }],
      },
    };
  },
);

/** Variables travel along links, so this joins those of some operators to the rows of another. */
export function withStateOf(sources: readonly string[], rows: string): Step {
  const tables = Object.fromEntries(sources.map((source, at) => [`state${at || ""}`, source]));
  return { type: "script", input: rows, tables, language: "javascript", code: "output = table" };
}

export const sleep = translation({ sleepTime: orVariable(count) }, ({ sleepTime }, { input }) => [
  { type: "sleep", input: input(), seconds: sleepTime },
]);

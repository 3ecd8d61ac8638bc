import * as v from "valibot";
import { blankOr, name } from "../fields.ts";
import { translation } from "../translation.ts";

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
  ({ conditionName }, { input, add, inLoop, warn }) => {
    let rows = input(1);
    if (!inLoop) {
      warn("it is in no loop, so no state reaches it, and all rows take its True port.");
      return {
        ports: {
          False: [{ type: "limit", input: rows, count: 0 }],
          True: [{ type: "limit", input: rows, count: null }],
        },
      };
    }
    const state = input(0);
    // Variables travel along links, so this joins those of the one input to the rows of the other.
    if (state !== rows)
      rows = add({
        type: "script",
        input: rows,
        tables: { state },
        language: "javascript",
        code: "output = table",
      });
    // A JSON string is a Python string too, so the name stays text.
    const variable = `globals()[${JSON.stringify(conditionName)}]`;
    return {
      ports: {
        False: [{ type: "filter", input: rows, where: `not ${variable}` }],
        True: [{ type: "filter", input: rows, where: variable }],
      },
    };
  },
);

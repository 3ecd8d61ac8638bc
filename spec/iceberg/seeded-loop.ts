/** A concurrent loop that evaluates `draw` in each iteration, after a script has run `seeding`. */
export const seededLoop = (seeding: string, draw: string, imports = "import random") => ({
  operators: {
    numbers: { type: "range", count: 4 },
    seed: { type: "script", input: "numbers", code: `${imports}\n${seeding}\noutput = table` },
    start: { type: "loopStart", input: "seed", each: { rows: 1 }, concurrency: 2 },
    body: { type: "script", input: "start", code: `${imports}\noutput = {'n': ${draw}}` },
    end: { type: "loopEnd", input: "body" },
  },
});

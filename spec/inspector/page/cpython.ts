import { suite } from "uvu";
import * as assert from "uvu/assert";
import { withPrograms } from "../../support/programs.ts";
import { button, counts, inspected, loop, shows, status, test } from "./page-suite.ts";

const { test: skipping, paths } = withPrograms(suite("the inspector's page on CPython"), ["python"]);

(paths.python ? test : skipping)(
  "a run on CPython is paused, edited, and cancelled in a busy snippet",
  async () => {
    const operators = {
      one: { type: "range", count: 1 },
      start: { type: "loopStart", input: "one", initialization: "i = 0\nspins = False", output: "table" },
      end: {
        type: "loopEnd",
        input: "start",
        update: "i += 1\nif spins: print('spinning', flush=True)\nwhile spins: pass",
        condition: "True",
        maxIterations: null,
        collect: "none",
      },
    };
    let printed = "";
    const options = {
      python: { executable: paths.python },
      paused: false,
      print: (text) => (printed += text),
    };
    const { page, execution } = await inspected({ language: "python", operators }, options);
    await page.locator(".grid .tone-completed").first().waitFor();
    await button(page, "Pause").click();
    await shows(status(page), ["paused"]);
    await execution.step();
    const { i } = (await execution.variables()).start as { i: number };
    await shows(loop(page, "start"), [
      `iteration ${i - 1}`,
      "i",
      `${i - 1}`,
      `${i}`,
      "spins",
      "false",
      "false",
    ]);

    await button(page, "Edit spins").click();
    await page.getByLabel("spins =").fill("true");
    await button(page, "Set").click();
    await shows(async () => (await loop(page, "start")()).at(-1), "true");
    await button(page, "Resume").click();
    await shows(async () => printed.includes("spinning"), true);
    await button(page, "Pause").click();
    await shows(status(page), ["pausing, waiting for end"]);
    await button(page, "Cancel").click();
    await shows(status(page), ["cancelled"]);
    await shows(counts(page, "start"), [`${i.toLocaleString("en-US")} done`, "1 abandoned"]);
    assert.is((await execution.result.catch((error) => error)).name, "AbortError");
  },
);

skipping.run();

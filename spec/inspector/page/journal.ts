import { join } from "node:path";
import { step, values } from "dalsegno";
import { openJournal } from "dalsegno/journal";
import * as assert from "uvu/assert";
import { startDalsegno } from "../../support/dalsegno.ts";
import { temporaryFolder } from "../../support/temporary-folder.ts";
import { button, openTab, shows, test, texts } from "./page-suite.ts";

const html = `<img src=x onerror="document.title='hit'">`;

test("a journal's page shows its jobs as they go, takes answers by keyboard, and cancels", async () => {
  const path = join(temporaryFolder(), "jobs.db");
  const journal = openJournal(path);
  const price = step(html, (n: number) => n, { cost: () => 0.5 });
  const flow = values([1, 2, 3].map((n) => ({ n }))).each(
    async ({ n }, { call, ask }) =>
      ask(
        { ok: "boolean", share: "float" },
        { about: { n: await call(price, n), note: html }, timeout: "48h" },
      ),
    { concurrency: 3 },
  );
  const run = (job: string) => flow.run({ journal, job, budget: 10 });
  await run("first").catch(() => {});
  await values([{ n: 1 }])
    .map({ x: () => assert.unreachable(`${html} at https://me:dummy@127.0.0.1/`) })
    .run({ journal, job: html })
    .catch(() => {});

  const { child, printed } = startDalsegno(["inspect", path]);
  try {
    const url = /Inspector: (\S+)/.exec(await printed("Ctrl-C"))![1];
    const cancel = { method: "POST", body: JSON.stringify({ type: "cancel", job: "first" }) };
    assert.is((await fetch(new URL("command", url), cancel)).status, 403);
    const page = await openTab(url);
    const job = (name: string) =>
      texts(page, `[aria-label="Job ${name}"] :is(.badge, .gauges p, tbody tr > *)`);
    await shows(job("first"), [
      "waiting for answers",
      "0 of 3 finished · 3 open questions",
      "cost 1.5 of 10",
      html,
      "3",
      "0",
      "0",
      "1.5",
    ]);
    const asked = (await journal.questions()).map(({ rows: [about] }) => Number(about.n));
    await shows(
      texts(page, ".question td"),
      asked.flatMap((n) => [`${n}`, html]),
    );
    await shows(texts(page, ".expires"), Array(3).fill("Expires in 48 h"));
    assert.match(await page.locator(".trouble").innerText(), `${html} at https://me:***@127.0.0.1/`);
    assert.is(await page.locator("img").count(), 0);

    await page.keyboard.press("i");
    for (const [at, n] of asked.entries()) {
      const [ok, share] = ["y .5", "n 0", "y 1"][n - 1].split(" ");
      await page.keyboard.type(ok);
      await page.keyboard.press("Tab");
      await page.keyboard.type(`${share}\n`);
      await shows(() => page.locator(".question").count(), 2 - at);
    }
    assert.equal((await run("first")).rows, [
      { n: 1, ok: true, share: 0.5 },
      { n: 2, ok: false, share: 0 },
      { n: 3, ok: true, share: 1 },
    ]);
    await shows(job("first"), ["completed", "3 of 3 finished", "cost 1.5 of 10", html, "0", "3", "0", "0"]);

    const endless = flow
      .run({ journal, job: "second", onAsk: () => new Promise(() => {}) })
      .catch((error) => error);
    await shows(async () => (await job("second")())[0], "running");
    await button(page, "Cancel…").click();
    await button(page, "Cancel the job").click();
    assert.is((await endless).name, "AbortError");
    await shows(async () => (await job("second")())[0], "cancelled");
    await shows(() => page.locator(".question").count(), 0);
  } finally {
    child.kill("SIGKILL");
    await journal.close();
  }
});

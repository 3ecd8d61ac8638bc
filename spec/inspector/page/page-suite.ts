import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { inspect, replay } from "dalsegno/inspector";
import type { Page } from "playwright-core";
import * as assert from "uvu/assert";
import { browserSuite } from "../../support/chromium.ts";

/** A suite whose tests open the page, of a live run or of a trace. */
export function pageSuite(name: string) {
  const { test, open: openTab } = browserSuite(name);
  const served: { close(): Promise<void> }[] = [];
  test.after.each(async () => {
    await Promise.all(served.splice(0).map((each) => each.close()));
  });

  async function open(url: string): Promise<Page> {
    const page = await openTab(url);
    await page.locator(".operator").first().waitFor();
    // The graph learns its size, and so its scale, at the end of a frame.
    await page.evaluate(
      () => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))),
    );
    return page;
  }

  async function withPage<T extends { url: string; close(): Promise<void> }>(server: T) {
    served.push(server);
    return { ...server, page: await open(server.url) };
  }

  return {
    test,
    open,
    inspected: async (workflow, options = {}) =>
      withPage(await inspect(workflow, { announce() {}, ...options })),
    replayed: async (path: string) => withPage(await replay(path, { announce() {} })),
  };
}

/** The page follows the run a moment behind. */
export async function shows(read: () => Promise<unknown>, wanted: unknown): Promise<void> {
  const until = Date.now() + 20_000;
  let found = await read();
  for (; !isDeepStrictEqual(found, wanted) && Date.now() < until; found = await read()) await sleep(20);
  assert.equal(found, wanted);
}

export const texts = (page: Page, selector: string) => () => page.locator(selector).allTextContents();
export const status = (page: Page) => texts(page, "[role=status]");
export const states = (page: Page) => texts(page, ".operator .state");
export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
/** Its iteration, and for each variable the name, the value in the body and the value after the update. */
export const loop = (page: Page, id: string) =>
  texts(page, `[aria-label="Loop ${id}"] :is(.iteration b, .variables tbody tr > *)`);
export const rows = (page: Page, title: string) => texts(page, `[aria-label="${title}"] td`);

export async function askFor(page: Page, id: string, iteration: number): Promise<void> {
  await page.getByLabel("Filter by loop").selectOption({ label: id });
  await page.getByLabel(`Iteration of ${id}`).fill(String(iteration));
}

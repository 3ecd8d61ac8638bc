import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { inspect, replay } from "dalsegno/inspector";
import type { Page } from "playwright-core";
import * as assert from "uvu/assert";
import { browserSuite } from "../../support/chromium.ts";

/** One browser for all the tests that open the page. */
export const { test, open: openTab } = browserSuite("the inspector's page");

const served: { close(): Promise<void> }[] = [];
test.after.each(async () => {
  await Promise.all(served.splice(0).map((each) => each.close()));
});

export async function open(url: string): Promise<Page> {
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

export const inspected = async (workflow, options = {}) =>
  withPage(await inspect(workflow, { announce() {}, ...options }));
export const replayed = async (path: string) => withPage(await replay(path, { announce() {} }));

/** Lets `work` move the clock on by hours, which no load on the machine comes near. */
export async function withHours(work: (pass: (hours: number) => void) => Promise<unknown>): Promise<void> {
  const now = performance.now.bind(performance);
  let passed = 0;
  performance.now = () => now() + passed;
  await work((hours) => void (passed += hours * 3_600_000)).finally(() => (performance.now = now));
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

export const headline = (page: Page, id: string) => texts(page, `[aria-label="Loop ${id}"] .headline`);
/** Such as "2 skipped", for each state. */
export const counts = (page: Page, id: string) => texts(page, `[aria-label="Loop ${id}"] .counts > *`);
/** The chosen iteration's name and state, and what became of it. */
export const chosen = (page: Page) => () =>
  page.locator(".chosen :is(h3 span:not(.spacer), .story)").evaluateAll((all) =>
    all.map((each) =>
      [...each.childNodes]
        .filter((node) => node.nodeName === "#text")
        .map((node) => node.textContent)
        .join("")
        .trim(),
    ),
  );
export const attempts = (page: Page) => texts(page, ".tasks :is(.what, .state-label)");

export async function choose(page: Page, id: string, path: string): Promise<void> {
  await page
    .getByLabel(`Loop ${id}`, { exact: true })
    .getByRole("button", { name: `iteration ${path}`, exact: true })
    .click();
}

import { type BrowserContext, chromium, type Page } from "playwright-core";
import { suite } from "uvu";
import * as assert from "uvu/assert";
import { withPrograms } from "./programs.ts";

const args = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  // No page lives long enough to earn what V8 spends on optimizing it.
  "--js-flags=--no-turbofan --no-maglev --single-threaded-gc",
];

/** A suite with a browser. A test fails if its page throws, logs an error, or asks anything of another host. */
export function browserSuite(name: string) {
  const { test, paths } = withPrograms(suite(name), ["chromium"]);
  // One for all tests, since each costs a window. Their servers' ports keep their storage apart.
  let context: BrowserContext;
  const problems: string[] = [];

  test.before(async () => {
    const browser = await chromium.launch({ executablePath: paths.chromium, args });
    context = await browser.newContext({ viewport: { width: 1280, height: 720 } });
    context.setDefaultTimeout(30_000);
    await context.route(
      ({ hostname }) => hostname !== "127.0.0.1",
      (route) => {
        problems.push(`asked for ${route.request().url()}`);
        return route.abort();
      },
    );
    // It keeps the window open.
    await context.newPage();
  });
  test.after.each(async () => {
    await Promise.all(
      context
        .pages()
        .slice(1)
        .map((page) => page.close()),
    );
  });
  test.after(() => context.browser()!.close());

  async function open(url: string): Promise<Page> {
    const page = await context.newPage();
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => {
      // A server that a test has stopped, or a command that it has had refused, on purpose.
      if (message.type() === "error" && !/net::ERR_|status of 400/.test(message.text()))
        problems.push(message.text());
    });
    await page.goto(url);
    return page;
  }

  const checked = (title: string, body: () => Promise<void>): void =>
    test(title, async () => {
      problems.length = 0;
      await body();
      assert.equal(problems, []);
    });
  return {
    test: Object.assign(checked, { run: () => test.run(), before: test.before, after: test.after }),
    open,
  };
}

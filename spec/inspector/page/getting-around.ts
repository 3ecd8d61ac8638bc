import type { Page } from "playwright-core";
import * as assert from "uvu/assert";
import { javascript, nested, thirty } from "../workflows.ts";
import { askFor, button, loop, test, inspected, shows, status, texts } from "./page-suite.ts";

const boxOf = async (page: Page, name: string) => (await button(page, name).locator(".body").boundingBox())!;

const isInSight = (page: Page, name: string) => async () => {
  const [box, frame] = [await boxOf(page, name), (await page.locator(".graph").boundingBox())!];
  return (
    box.x >= frame.x &&
    box.x + box.width <= frame.x + frame.width &&
    box.y >= frame.y &&
    box.y + box.height <= frame.y + frame.height
  );
};

test("a large workflow opens legibly, and the view follows the find box, the focus and the keys", async () => {
  const { page } = await inspected(thirty);
  assert.ok((await page.locator(".operator .name").first().boundingBox())!.height >= 10);
  await shows(isInSight(page, "operator orderIds"), true);
  assert.is(await isInSight(page, "operator gradient")(), false);

  await page.keyboard.press("/");
  await shows(
    () => page.getByLabel("Find an operator").evaluate((field) => field === document.activeElement),
    true,
  );
  await page.keyboard.type("GRADI");
  await shows(texts(page, ".outline .item"), ["gradient"]);
  await page.keyboard.press("Enter");
  await shows(texts(page, ".panel-head h2"), ["gradient"]);
  await shows(isInSight(page, "operator gradient"), true);

  await button(page, "operator orders").focus();
  await shows(isInSight(page, "operator orders"), true);
  const { x } = await boxOf(page, "operator orders");
  await page.keyboard.press("Shift+ArrowLeft");
  await shows(async () => Math.round((await boxOf(page, "operator orders")).x - x), 60);
  await page.keyboard.press("d");
  assert.is(await page.evaluate(() => document.activeElement?.tagName), "ASIDE");
});

test("a loop folds into one box, and unfolds for what is found in it", async () => {
  const { page } = await inspected(thirty);
  await button(page, "Fold markets").click();
  await shows(() => page.locator(".shape.operator").count(), 21);
  await shows(isInSight(page, "loop markets"), true);
  assert.not.ok((await texts(page, ".outline .item")()).includes("slopes"));
  await page.getByLabel("Find an operator").fill("slopes");
  await page.locator(".outline .item").click();
  await shows(() => page.locator(".shape.operator").count(), 30);
  await shows(isInSight(page, "operator slopes"), true);
});

test("long and CJK ids stay in their boxes, and are cut where they do not differ", async () => {
  const ids = [
    "load the customer address fields, step one",
    "load the customer address fields, step two",
    "a long common beginning, north, and a long common ending",
    "a long common beginning, south, and a long common ending",
    "注文データの読み込みと検証の処理ステップ甲",
    "注文データの読み込みと検証の処理ステップ乙",
    "W".repeat(40),
  ];
  const { page } = await inspected(
    javascript(Object.fromEntries(ids.map((id) => [id, { type: "range", count: 1 }]))),
  );
  const names = (await texts(page, ".operator .name")()).join("|");
  for (const telling of ["one", "two", "north", "south", "甲", "乙"]) assert.match(names, telling);
  const overflows = await page.locator(".shape.operator").evaluateAll(
    (all) =>
      all.filter((each) => {
        const [name, body] = [".name", ".body"].map((part) =>
          each.querySelector(part)!.getBoundingClientRect(),
        );
        return name.right > body.right;
      }).length,
  );
  assert.is(overflows, 0);
});

test("the find box takes the very id before those that hold it", async () => {
  const ids = ["op-13", "op-10", "op-1"];
  const { page } = await inspected(
    javascript(Object.fromEntries(ids.map((id) => [id, { type: "range", count: 1 }]))),
  );
  await button(page, "Outline").click();
  await page.getByLabel("Find an operator").fill("op-1");
  await page.keyboard.press("Enter");
  await shows(texts(page, ".panel-head h2"), ["op-1"]);
});

test("Caps Lock changes no key, and arrows in a table leave the time alone", async () => {
  const { page } = await inspected(nested());
  await shows(status(page), ["paused"]);
  const withCapsLock = (key: string) => page.locator("body").dispatchEvent("keydown", { key });
  await withCapsLock("X");
  await withCapsLock("R");
  await shows(status(page), ["completed"]);

  await button(page, "port outerEnd").click();
  await page.locator(".rows td").first().click();
  for (const key of ["ArrowLeft", "ArrowLeft", "Home"]) await page.keyboard.press(key);
  await page.keyboard.press("t");
  await page.keyboard.press("ArrowLeft");
  await shows(async () => {
    const [at, all] = (await page.locator("output").innerText()).match(/\d+/g)!.map(Number);
    return all - at;
  }, 1);
});

test("a reload keeps the place, the selection, the view and the theme", async () => {
  const { page } = await inspected(nested(), { paused: false });
  await shows(status(page), ["completed"]);
  await askFor(page, "outer", 1);
  await page.getByRole("button", { name: "outer", exact: true }).click();
  await button(page, "Switch between light and dark").click();
  await button(page, "Zoom in").click();
  const seen = async () => [
    await loop(page, "outer")(),
    await texts(page, ".panel-head h2")(),
    await page.evaluate(() => document.documentElement.style.colorScheme),
  ];
  const wanted = [["iteration 1", "factor", "2", "3"], ["outer"], "dark"];
  await shows(seen, wanted);
  const camera = () => page.locator(".canvas > g").getAttribute("transform");
  const before = await camera();
  await page.reload();
  await shows(seen, wanted);
  await shows(camera, before);
});

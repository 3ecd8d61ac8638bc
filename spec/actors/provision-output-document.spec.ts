import { test } from "uvu";
import * as assert from "uvu/assert";
import { provisionOutputDocument } from "../../lib/index.ts";

for (const [reuse, exists, outcome] of [
  [false, false, "created"],
  [false, true, "created"],
  [true, false, "created"],
  [true, true, "reused"],
] as const) {
  test(`a document that ${exists ? "exists" : "is missing"} is ${outcome} when reuse is ${reuse}`, () => {
    const created: string[] = [];
    const documentExists = (uri: string) => uri === "result:a" && exists;
    assert.is(
      provisionOutputDocument("result:a", reuse, documentExists, (uri) => void created.push(uri)),
      outcome,
    );
    assert.equal(created, outcome === "created" ? ["result:a"] : []);
  });
}

test("it does not answer before a slow store has made the document", async () => {
  let made = false;
  const create = () => new Promise<void>((resolve) => setTimeout(resolve, 5)).then(() => void (made = true));
  assert.is(await provisionOutputDocument("result:a", false, () => false, create), "created");
  assert.ok(made);
});

test.run();

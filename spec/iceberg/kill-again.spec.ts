import { suite } from "uvu";
import { killAndResume } from "./kills.ts";

const test = suite("SIGKILL");

test("a process killed at 25 other seeded moments resumes, each time, to the uninterrupted result", () =>
  killAndResume(20_261_226));

test.run();

/* oxlint-disable import/no-unassigned-import -- Each adds its tests to the one suite, so that they share a browser. */
import "./iterations.ts";
import "./journal.ts";
import "./debugging.ts";
import "./cpython.ts";
import "./stepping.ts";
import "./truthful.ts";
import "./getting-around.ts";
import { test } from "./page-suite.ts";

test.run();

/* oxlint-disable import/no-unassigned-import -- Each adds its tests to the one suite, so that they share the servers. */
import { test } from "./cluster/cluster.ts";
import "./cluster/placements.ts";
import "./cluster/jobs.ts";
import "./cluster/results.ts";
import "./cluster/spans.ts";
import "./cluster/upgrade.ts";
import "./cluster/s3.ts";
import "./cluster/recovery.ts";

test.run();

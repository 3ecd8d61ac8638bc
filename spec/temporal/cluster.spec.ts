// All that needs a Temporal server. It is one spec, so that they share the servers and the workers.
import { test } from "./cluster/cluster.ts";
import "./cluster/placements.ts";
import "./cluster/jobs.ts";
import "./cluster/results.ts";
import "./cluster/recovery.ts";
import "./cluster/upgrade.ts";
import "./cluster/s3.ts";

test.run();

import { suite } from "uvu";
import { run } from "../../lib/index.ts";
import { testCases } from "../support/cases.ts";
import { withPrograms } from "../support/programs.ts";

const { test, paths } = withPrograms(suite("CPython"), ["python"]);
testCases(test, (workflow) => run(workflow, { python: { executable: paths.python } }));
test.run();

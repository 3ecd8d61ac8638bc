import { createHash } from "node:crypto";
import { relative, resolve, sep } from "node:path";
import { earlierForms } from "../run/storage/earlier-form.ts";
import { readWorkflow } from "../workflow/read-workflow.ts";
import { type Problem, WorkflowError } from "../validation/workflow-error.ts";
import type { Workflow } from "../workflow/workflow.ts";
import { carryState, findCarriers } from "./carry-state.ts";
import { Draft } from "./draft.ts";
import { ExportError } from "./fields.ts";
import { findDataset } from "./find-dataset.ts";
import { findDropped } from "./find-dropped.ts";
import { findLoops } from "./find-loops.ts";
import { firstTranslationOf, toFirstEdition } from "./first-edition.ts";
import { freshenTables } from "./freshen-tables.ts";
import { isChart } from "./is-chart.ts";
import { type ExportedOperator, linksInto, readExport, sourcesOf } from "./read-export.ts";
import { shareKey } from "./share-key.ts";
import { SINK, translationOf } from "./translations.ts";

export interface TexeraOptions {
  /** The folder that holds the dataset files. By default the working directory. */
  readonly data?: string | undefined;
  /** Where the workflow will be kept. With it, paths are relative to there, and otherwise absolute. */
  readonly directory?: string | undefined;
  /** Leaves out unsupported operators and all that depends on them, instead of refusing. */
  readonly skipUnsupported?: boolean | undefined;
  /** Is told all that is left out. By default `console.warn`. */
  readonly warn?: ((message: string) => void) | undefined;
}

/** The workflow for the parsed JSON of an export from Apache Texera. Throws a `WorkflowError` that lists every problem. */
export function fromTexera(exported: unknown, options: TexeraOptions = {}): Workflow {
  const workflow = translate(exported, options, false);
  const { data = "", directory, skipUnsupported = false } = options;
  const given = JSON.stringify([exported, resolve(data), directory && resolve(directory), skipUnsupported]);
  earlierForms.set(workflow, {
    imported: {
      origin: createHash("sha256").update(given).digest("hex"),
      definition: JSON.stringify(workflow),
    },
    first() {
      try {
        return translate(exported, { ...options, warn() {} }, true);
      } catch (error) {
        if (error instanceof WorkflowError) return undefined;
        throw error;
      }
    },
  });
  return workflow;
}

function translate(exported: unknown, options: TexeraOptions, isFirstEdition: boolean): Workflow {
  const { warn = console.warn } = options;
  const translationFor = isFirstEdition ? firstTranslationOf : translationOf;
  const problems: Problem[] = [];
  const attempt = (place: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      if (!(error instanceof ExportError)) throw error;
      problems.push({ message: `${place}: ${error.message}` });
    }
  };

  let all: ExportedOperator[] = [];
  attempt("The Texera export cannot be read", () => (all = readExport(exported, warn)));
  const loops = findLoops(all);
  const feeding = new Set(all.filter(({ type }) => type !== SINK).flatMap(sourcesOf));
  const unsupported = all.filter(
    (operator) =>
      operator.type !== SINK &&
      (!translationFor(operator.type) || (isChart(operator.type) && feeding.has(operator))),
  );
  const dropped = findDropped(all, unsupported, loops);
  if (options.skipUnsupported) reportDropped(dropped, unsupported, warn);
  else if (unsupported.length > 0) problems.push({ message: refusalOf(unsupported) });

  const idle = all.filter(
    (operator) => (operator.type === SINK || isChart(operator.type)) && linksInto(operator).length === 0,
  );
  for (const operator of idle) {
    warn(`${operator.label} has no input, and is left out.`);
    dropped.add(operator);
  }

  const kept = all.filter((operator) => !dropped.has(operator) && operator.type !== SINK);
  const carriers = findCarriers(isFirstEdition ? [] : kept, loops);
  const draft = new Draft(kept);
  const dataset = datasetFinder(options);
  const read = new Set(all.flatMap(sourcesOf));
  const outputs = new Set<string>();
  for (const operator of all) {
    const { type, label, viewResult } = operator;
    attempt(label, () => {
      if (type === SINK || dropped.has(operator)) {
        for (const link of linksInto(operator)) if (!dropped.has(link.from)) outputs.add(draft.idOf(link));
        return;
      }
      const inLoop = loops.open.get(operator)!.length > 0;
      draft.add(operator, translationFor(type)!, {
        // In the first edition, `$name` was text in a loop too.
        inLoop: inLoop && !isFirstEdition,
        hasState: inLoop || carriers.has(operator),
        dataset,
        warn: (text) => warn(`${label}: ${text}`),
      });
      if (viewResult || isChart(type) || (!read.has(operator) && !inLoop))
        for (const id of draft.portsOf(operator)) outputs.add(id);
    });
  }
  if (problems.length === 0 && kept.length === 0) problems.push({ message: "No operator is left to run" });
  if (problems.length > 0) throw new WorkflowError(problems);
  if (isFirstEdition) toFirstEdition(draft);
  else {
    freshenTables(draft, loops);
    carryState(draft, carriers, loops);
    shareKey(draft);
  }

  const workflow = { operators: Object.fromEntries(draft.operators), outputs: [...outputs] };
  const faults = readWorkflow(workflow).problems;
  if (faults.length > 0) throw new WorkflowError(faults);
  return workflow;
}

function refusalOf(unsupported: readonly ExportedOperator[]): string {
  const [these, them] =
    unsupported.length === 1 ? ["This operator is", "it"] : ["These operators are", "them"];
  return (
    `${these} not supported: ${unsupported.map(nameOf).join(", ")}. ` +
    `To run the rest without ${them}, use --skip-unsupported (the option "skipUnsupported")`
  );
}

function nameOf({ type, label }: ExportedOperator): string {
  return isChart(type) ? `${label}, a chart whose picture is read` : label;
}

function reportDropped(
  dropped: ReadonlySet<ExportedOperator>,
  unsupported: readonly ExportedOperator[],
  warn: (message: string) => void,
): void {
  for (const operator of dropped) {
    const source = sourcesOf(operator).find((each) => dropped.has(each));
    const reason = unsupported.includes(operator)
      ? `it is ${isChart(operator.type) ? "a chart whose picture is read" : "not supported"}`
      : source
        ? `it reads ${source.label}`
        : "its loop cannot reach its Loop End";
    warn(`${operator.label} is left out: ${reason}.`);
  }
}

function datasetFinder({ data = "", directory }: TexeraOptions) {
  const datasets = new Map<string, string>();
  return (fileName: string): string => {
    const file = findDataset(fileName, resolve(data));
    const other = datasets.get(file) ?? fileName;
    if (other !== fileName) {
      const [one, two, both] = [other, fileName, file].map((text) => JSON.stringify(text));
      throw new ExportError(
        `the dataset files ${one} and ${two} would both be read from ${both}. Put each in a folder that its path ends in`,
      );
    }
    datasets.set(file, fileName);
    const path = directory === undefined ? file : relative(directory, file).replaceAll(sep, "/");
    // In a path, braces would name a variable.
    return path.replaceAll(/[{}]/g, "$&$&");
  };
}

// Writes exports as Texera's editor does, and as untidily as old ones are.
import { run, type RunOptions } from "../../lib/index.ts";
import { fromTexera, type TexeraOptions } from "../../lib/texera/index.ts";

/** An operator's name, or that and the position of one of its output ports. */
type Source = string | [name: string, port: number];

/** For each input port, what is linked to it. */
export type Drawn = [type: string, properties: object, ports?: Source[][], more?: object];
export type Drawing = Record<string, Drawn>;

/** The digits in a port's id count down, so that only its position can be right. */
const portID = (side: string, position: number) => `${side}-${3 - position}`;
const operatorID = (name: string) => `operator-${Buffer.from(name).toString("hex")}`;

export function exportOf(drawing: Drawing) {
  const entries = Object.entries(drawing).toReversed();
  const ports = (side: string, length: number) =>
    Array.from({ length }, (_, position) => ({ portID: portID(side, position), dependencies: null }));
  return {
    operators: entries.map(([name, [operatorType, properties, inputs = [], more]]) => ({
      operatorID: operatorID(name),
      operatorType,
      operatorVersion: "N/A",
      operatorProperties: { dummyPropertyList: null, stale: "", ...properties },
      inputPorts: ports("input", inputs.length),
      outputPorts: ports("output", ["If", "Split"].includes(operatorType) ? 2 : 1),
      customDisplayName: name,
      isDisabled: null,
      ...more,
    })),
    links: entries.flatMap(([name, [, , inputs = []]]) =>
      inputs.flatMap((sources, position) =>
        sources.map((source) => {
          const [from, port] = typeof source === "string" ? [source, 0] : source;
          return {
            source: { operatorID: operatorID(from), portID: portID("output", port) },
            target: { operatorID: operatorID(name), portID: portID("input", position) },
          };
        }),
      ),
    ),
    operatorPositions: {},
    groups: [],
    breakpoints: {},
  };
}

export const lines = (textInput: string, more = {}): Drawn => ["TextInput", { textInput, ...more }];
export const integers = (textInput: string) =>
  lines(textInput, { attributeName: "n", attributeType: "integer" });
export const sink = (source: Source): Drawn => ["SimpleSink", {}, [[source]]];

export const loopStart = (source: string, output = "table.iloc[i]", initialization = "i = 0"): Drawn => [
  "LoopStart",
  { initialization, output },
  [[source]],
];

export const loopEnd = (sources: Source[], condition = "i < len(table)", update = "i += 1"): Drawn => [
  "LoopEnd",
  { update, condition },
  [sources],
];

/** Imports it, takes the workflow through JSON, and runs it. */
export async function runDrawing(drawing: Drawing, options: TexeraOptions = {}, runOptions: RunOptions = {}) {
  const warnings: string[] = [];
  const workflow = fromTexera(exportOf(drawing), { warn: (text) => warnings.push(text), ...options });
  const result = await run(JSON.parse(JSON.stringify(workflow)), runOptions);
  const { outputs: rows, loops } = JSON.parse(JSON.stringify(result));
  const columnsOf = (id: string) =>
    result.outputs[id]!.schema.fields.map(({ name, type }) => `${name}: ${type}`);
  return { workflow, rows, loops, columnsOf, warnings };
}

export async function failureOf(work: () => unknown): Promise<Error> {
  try {
    await work();
  } catch (error) {
    return error as Error;
  }
  throw new Error("It did not fail");
}

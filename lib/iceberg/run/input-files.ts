// The files that a run has read. They are a table of the store, as a loop may read a million.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { relative, resolve, sep } from "node:path";
import { parsePath } from "../../files/parse-path.ts";
import type { StoredRun } from "../../run/storage/store.ts";
import { batchFromRows } from "../../tables/batch-from-rows.ts";
import { FLOAT64, INT64, TEXT } from "../../tables/column-types.ts";
import { rowsOf } from "../../tables/row-reader.ts";
import { schemaOf } from "../../tables/schema-of.ts";
import type { Files } from "../files/files.ts";
import { appendRows } from "../table/append-rows.ts";
import { readTable } from "../table/read-table.ts";
import { emptyTable, type StoredTable } from "../table/stored-table.ts";

export const INPUTS = "inputs";
const columns = schemaOf(["path", "bytes", "modified", "sha256"], [TEXT, INT64, FLOAT64, TEXT]);

interface Input {
  /** From the workflow's folder, so that the two can move together. */
  readonly path: string;
  readonly bytes: number;
  readonly modified: number;
  readonly sha256: string;
}

export class InputFiles {
  readonly #files: Files;
  readonly #directory: string;
  readonly #signal: AbortSignal;
  readonly #written: readonly RegExp[];
  /** Files read by their full name. That "{key}.csv" could give "sales.csv" does not make that an output. */
  readonly #named: ReadonlySet<string>;
  readonly #known = new Map<string, Input>();
  readonly #noting = new Set<Promise<void>>();
  readonly #waiting: Input[] = [];
  #table: StoredTable | undefined;

  constructor(files: Files, { graph, directory, signal }: StoredRun) {
    this.#files = files;
    this.#directory = resolve(directory ?? "");
    this.#signal = signal;
    const templates = (type: string): string[] =>
      [...graph.nodes.values()].flatMap(({ definition, properties: { path } }) =>
        definition.type === type && typeof path === "string" ? [path] : [],
      );
    const fixed = (type: string): string[] =>
      templates(type)
        .map(parsePath)
        .flatMap((parts) =>
          parts.every((part) => typeof part === "string") ? [resolve(this.#directory, parts.join(""))] : [],
        );
    this.#written = templates("write").map((template) => patternOf(this.#directory, template));
    const overwritten = new Set(fixed("write"));
    this.#named = new Set(fixed("read").filter((path) => !overwritten.has(path)));
  }

  /** A file that the workflow writes too is expected to change, and is left out. */
  async note(file: string): Promise<void> {
    const absolute = resolve(this.#directory, file);
    const path = this.#pathOf(absolute);
    if (this.#known.has(path)) return;
    if (!this.#named.has(absolute) && this.#mayWrite(absolute)) return;
    const noting = this.#record(path, absolute);
    this.#noting.add(noting);
    await noting.finally(() => this.#noting.delete(noting));
  }

  async flush(): Promise<StoredTable[]> {
    // A lane on another thread does not wait for its note.
    await Promise.all(this.#noting);
    // If the run has written one of those after all, what it wrote counts from now on.
    for (const absolute of this.#named) {
      const input = this.#known.get(this.#pathOf(absolute));
      if (!input || !this.#mayWrite(absolute)) continue;
      const stats = await stat(absolute).catch(() => undefined);
      if (!stats || (stats.size === input.bytes && stats.mtimeMs === input.modified)) continue;
      this.#known.delete(input.path);
      await this.#record(input.path, absolute);
    }
    if (this.#waiting.length > 0) {
      const rows = batchFromRows(this.#waiting.splice(0), columns);
      this.#table = await appendRows(this.#files, this.#table ?? emptyTable(INPUTS), columns, [rows]);
    }
    return this.#table ? [this.#table] : [];
  }

  /** Takes up an earlier run's table, and says which of its files are no longer the same. */
  async adopt(table: StoredTable): Promise<string[]> {
    this.#table = table;
    for await (const batch of readTable(this.#files, table)) {
      for (const input of rowsOf([batch]) as unknown as Input[]) this.#known.set(input.path, input);
    }
    const changes = [];
    for (const { path, bytes, modified, sha256 } of this.#known.values()) {
      const absolute = resolve(this.#directory, path);
      const stats = await stat(absolute).catch(() => undefined);
      // A copy, or a file that was only touched, is the same file.
      const same =
        stats?.size === bytes && (stats.mtimeMs === modified || (await this.#hash(absolute)) === sha256);
      if (!same) changes.push(`${JSON.stringify(path)} ${stats ? "has changed" : "is gone"}`);
    }
    return changes;
  }

  #pathOf(absolute: string): string {
    return relative(this.#directory, absolute).replaceAll(sep, "/");
  }

  #mayWrite(absolute: string): boolean {
    return this.#written.some((pattern) => pattern.test(absolute));
  }

  /** A file that cannot be read is for its reader to report, and a pipe can be read only once. */
  async #record(path: string, absolute: string): Promise<void> {
    const stats = await stat(absolute).catch(() => undefined);
    if (!stats?.isFile()) return;
    const sha256 = await this.#hash(absolute);
    if (sha256 === undefined || this.#known.has(path)) return;
    const input = { path, bytes: stats.size, modified: stats.mtimeMs, sha256 };
    this.#known.set(path, input);
    this.#waiting.push(input);
  }

  async #hash(file: string): Promise<string | undefined> {
    const hash = createHash("sha256");
    try {
      const parts = createReadStream(file, { signal: this.#signal, highWaterMark: 2 ** 20 });
      for await (const part of parts) hash.update(part as Buffer);
      return hash.digest("hex");
    } catch {
      return undefined;
    }
  }
}

/** Matches every path that a `write` operator's template can give. */
function patternOf(directory: string, template: string): RegExp {
  const marked = parsePath(template).map((part) => (typeof part === "string" ? part : "\0"));
  const literals = resolve(directory, marked.join("")).split("\0");
  return new RegExp(`^${literals.map((text) => text.replaceAll(/[^\w]/g, "\\$&")).join(".*")}$`, "s");
}

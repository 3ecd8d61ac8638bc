// A run's questions and answers. Each names the rows that it is about, so they are kept whatever the checkpoint.
import type { StoredRun } from "../../run/storage/store.ts";
import type { Files } from "../files/files.ts";
import type { StoredTable } from "../table/stored-table.ts";
import { Records, type Tables } from "./records.ts";

export class KeptQuestions {
  readonly #questions: StoredRun["questions"];
  readonly #records: Records;

  constructor(files: Files, { questions }: StoredRun) {
    this.#questions = questions;
    this.#records = new Records(files, "answers");
  }

  get hasNews(): boolean {
    return this.#questions.saved.length > this.#records.length;
  }

  write(): Promise<StoredTable[]> {
    return this.#records.append(this.#questions.saved.slice(this.#records.length));
  }

  async restore(tables: Tables): Promise<void> {
    this.#questions.restore(await this.#records.adopt(tables));
  }
}

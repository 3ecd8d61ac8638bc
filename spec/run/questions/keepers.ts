// The ways in which a run can wait. Each gives, for every call, the options of one more run of the same work.
import { openJournal } from "../../../lib/journal/index.ts";
import { memoryFiles, storeOn } from "../../iceberg/memory-files.ts";
import { rejection } from "../../support/report.ts";

export const keepers = {
  "a store": () => {
    const files = memoryFiles();
    return () => ({ store: storeOn(files) });
  },
  "a journal": () => {
    const journal = openJournal(":memory:");
    return () => ({ journal, job: "work" });
  },
  "a journal and a store": () => {
    const [files, journal] = [memoryFiles(), openJournal(":memory:")];
    return () => ({ journal, job: "work", store: storeOn(files) });
  },
};

export const columns = { ok: "boolean" };
export const [yes, no] = [{ ok: true }, { ok: false }];
export const outputsOf = (result) => JSON.parse(JSON.stringify(result)).outputs;
export const waitingFor = async (result) => (await rejection(result, "WaitingError")).questions;
export const idsOf = (questions) => questions.map(({ id }) => id);

const { now } = Date;
let ahead = 0;
Date.now = () => now() + ahead;

/** Calls back with the time moved on. */
export function later(milliseconds, work) {
  ahead = milliseconds;
  return work().finally(() => (ahead = 0));
}

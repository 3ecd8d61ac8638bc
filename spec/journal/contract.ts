// What every journal does. `newPlace` gives where there is none yet.
import { openJournal } from "../../lib/journal/index.ts";
import { entriesContract } from "./entries-contract.ts";
import { jobsContract } from "./jobs-contract.ts";

export function contract(test, newPlace) {
  const opened = [];
  async function newJournal() {
    opened.push(openJournal(await newPlace()));
    return opened.at(-1);
  }
  test.after.each(() => Promise.all(opened.splice(0).map((journal) => journal.close())));
  entriesContract(test, newJournal);
  jobsContract(test, newJournal);
  return test;
}

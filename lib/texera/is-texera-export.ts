import { isRecord } from "../validation/is-record.ts";

/** Whether parsed JSON is an export of Texera's. Its `operators` are a list, and those of a workflow never are. */
export function isTexeraExport(json: unknown): boolean {
  if (!isRecord(json) || !Array.isArray(json["operators"])) return false;
  return "links" in json || json["operators"].some((each) => isRecord(each) && "operatorType" in each);
}

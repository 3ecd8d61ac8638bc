import { isRecord } from "../validation/is-record.ts";

/** Whether parsed JSON is an export of Texera's, or the record of one that its server keeps. */
export function isTexeraExport(json: unknown): boolean {
  return isSavedRecord(json) || isBareExport(json);
}

export function isSavedRecord(json: unknown): json is { readonly content: unknown } {
  if (!isRecord(json) || "operators" in json) return false;
  const { content } = json;
  return typeof content === "string"
    ? "wid" in json || content.includes('"operators"')
    : isBareExport(content);
}

/** Its `operators` are a list, and those of a workflow never are. */
export function isBareExport(json: unknown): boolean {
  if (!isRecord(json) || !Array.isArray(json["operators"])) return false;
  return "links" in json || json["operators"].some((each) => isRecord(each) && "operatorType" in each);
}

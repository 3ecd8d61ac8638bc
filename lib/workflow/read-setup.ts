import type { Language, Snippet } from "../snippets/host.ts";
import { isRecord } from "../validation/is-record.ts";
import { type Complain, refuseUnknownKeys } from "./read-properties.ts";

const LANGUAGES = ["python", "javascript"] as const;

/** One snippet for each language that has a `setup`. It belongs to no operator. */
export function readSetup(given: unknown = {}, ownLanguage: Language, complain: Complain): Snippet[] {
  const texts = isRecord(given) ? given : { [ownLanguage]: given };
  refuseUnknownKeys(texts, LANGUAGES, (message) => complain(`"setup": ${message}`));
  return LANGUAGES.flatMap((language) => {
    const source = texts[language];
    if (typeof source === "string")
      return { operator: "", name: "setup", language, kind: "statements", ofLoop: false, source } as const;
    if (source !== undefined) complain(`"setup" must be text, or { "python": text, "javascript": text }`);
    return [];
  });
}

import { Binary, Bool, Utf8 } from "apache-arrow";
import type { ReadOptions } from "../file-properties.ts";
import { JsonParser, type Json } from "../json/json-parser.ts";
import { jsonReading } from "../json/json-shape.ts";
import type { Candidate, Reading } from "./candidate.ts";
import { dateCandidate, timestampCandidate } from "./date-candidates.ts";
import { NumberCandidate } from "./number-candidate.ts";
import { fromBase64 } from "../../tables/base64.ts";

export const textReading: Reading = { type: new Utf8(), parse: (text) => text };

export function booleanCandidate(yes: RegExp, no: RegExp): Candidate {
  return {
    noun: "true or false",
    observe: (text) => yes.test(text) || no.test(text),
    settle: () => ({ type: new Bool(), parse: (text) => yes.test(text) }),
  };
}

/** The candidate for a type that `types` names. It is more lenient than inference: 007 is then 7. */
export function declaredCandidate(type: string, mark: "." | ",", options: ReadOptions): Candidate {
  switch (type) {
    case "int32":
    case "int64":
      return new NumberCandidate(mark, "integer", type === "int32" ? 32 : 64);
    case "integer":
    case "float":
    case "decimal":
      return new NumberCandidate(mark, type);
    case "boolean":
      return booleanCandidate(/^(true|t|yes|y|1)$/i, /^(false|f|no|n|0)$/i);
    case "date":
      return dateCandidate(options.dates);
    case "timestamp":
      return timestampCandidate(options.dates);
    case "binary":
      return {
        noun: "Base64",
        observe: (text) => text.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(text),
        settle: () => ({
          type: new Binary(),
          parse: (text) => fromBase64(text),
        }),
      };
    case "json":
      return jsonCandidate();
    default:
      return { noun: "text", observe: () => true, settle: () => textReading };
  }
}

function jsonCandidate(): Candidate {
  return {
    noun: "JSON",
    observe(text) {
      try {
        parseJson(text);
        return true;
      } catch {
        return false;
      }
    },
    settle: () => ({ type: jsonReading.type, parse: (text) => jsonReading.parse(parseJson(text)) }),
  };
}

function parseJson(text: string): Json {
  const parser = new JsonParser();
  parser.feed(text, true);
  const value = parser.value();
  if (parser.peek() !== "") throw parser.unexpected("the end");
  return value;
}

import { isRecord } from "../validation/is-record.ts";
import type { PropertiesOf, PropertySchemas } from "../validation/schemas.ts";
import { readProperties, refuseUnknownKeys } from "../workflow/read-properties.ts";

/** Throws a `TypeError` that begins with `place`. */
export function readOptions<Schemas extends PropertySchemas>(
  place: string,
  schemas: Schemas,
  options: unknown,
): PropertiesOf<Schemas> {
  if (!isRecord(options)) return refuser(place)("its options must be an object");
  refuseUnknownKeys(options, Object.keys(schemas), refuser(place));
  return readProperties(schemas, options, refuser(place)).properties as PropertiesOf<Schemas>;
}

export function refuser(place: string): (message: string) => never {
  return (message) => {
    throw Object.assign(new TypeError(`${place}: ${message}`), { retryable: false });
  };
}

import type { DateOrder } from "../../tables/casting/parse-date.ts";
import { excerpt } from "../file-error.ts";

/** Finds whether a column's dates have the day or the month first. 14/03/2026 tells, since 14 is no month. */
export class DayOrder {
  proven: DateOrder | undefined;
  /** The first value that the two orders read differently. */
  #inDoubt: string | undefined;

  constructor(readonly given: DateOrder | undefined) {}

  /** Reads it in an order that fits all values so far. */
  observe<T>(
    text: string,
    read: (text: string, order: DateOrder | undefined) => T | undefined,
  ): T | undefined {
    const known = read(text, this.given ?? this.proven);
    if (known !== undefined || (this.given ?? this.proven)) return known;
    const [dayFirst, monthFirst] = [read(text, "dmy"), read(text, "mdy")];
    if (dayFirst === undefined && monthFirst === undefined) return undefined;
    if (dayFirst === undefined || monthFirst === undefined)
      this.proven = dayFirst === undefined ? "mdy" : "dmy";
    else if (JSON.stringify(dayFirst) !== JSON.stringify(monthFirst)) this.#inDoubt ??= text;
    return dayFirst ?? monthFirst;
  }

  /** `shown` is what the other columns prove. Gives the order, or else why there is none. */
  settle(shown: DateOrder | undefined): { order: DateOrder } | string {
    const order = this.given ?? this.proven ?? shown;
    if (order || this.#inDoubt === undefined) return { order: order ?? "dmy" };
    return `${excerpt(this.#inDoubt)} can be read day first or month first. To read it as a date, set "dates" to "dmy" or "mdy"`;
  }
}

// Chooses one type for a column of text, after seeing all of it. When in doubt, it stays text.
import { Null } from "apache-arrow";
import type { Warn } from "../codec.ts";
import { excerpt, LineError } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import type { Candidate, Reading } from "./candidate.ts";
import { dateCandidate, timestampCandidate } from "./date-candidates.ts";
import { needsDateOrder } from "../../tables/casting/parse-date.ts";
import { booleanCandidate, declaredCandidate, textReading } from "./declared-candidate.ts";
import { NumberCandidate } from "./number-candidate.ts";

type Mark = "." | ",";

interface Trial {
  readonly candidate: Candidate;
  fits: number;
  misfits: number;
  firstMisfit?: { readonly text: string; readonly line: number };
}

/** What the rest of the file says about its decimal mark. */
export interface MarkEvidence {
  /** The marks that some column proves. */
  readonly proven: ReadonlySet<Mark | undefined>;
  readonly delimiter?: string;
}

export class ColumnProfile {
  readonly #declared: string | undefined;
  readonly #trials: readonly Trial[];
  #open: readonly Trial[];
  #first: string | undefined;
  #emptyText = false;

  constructor(
    readonly name: string,
    readonly options: ReadOptions,
  ) {
    const { types = {}, decimal, dates } = options;
    const declared = Object.hasOwn(types, name) ? types[name] : undefined;
    const marks: Mark[] = decimal ? [decimal] : [".", ","];
    const candidates = declared
      ? marks
          .map((mark) => declaredCandidate(declared, mark, options))
          .filter((candidate, at) => at === 0 || candidate instanceof NumberCandidate)
      : [
          ...marks.map((mark) => new NumberCandidate(mark)),
          booleanCandidate(/^true$/i, /^false$/i),
          dateCandidate(dates),
          timestampCandidate(dates, false),
        ];
    this.#declared = declared;
    this.#open = this.#trials = candidates.map((candidate) => ({ candidate, fits: 0, misfits: 0 }));
  }

  observe(text: string, line: number): void {
    if (text === "") {
      this.#emptyText = true;
      return;
    }
    this.#first ??= text;
    for (const trial of this.#open) {
      if (trial.candidate.observe(text)) {
        trial.fits++;
        continue;
      }
      trial.firstMisfit ??= { text, line };
      // A trial goes on after a misfit, to tell a column of numbers with a stray word from plain text.
      if (++trial.misfits > trial.fits + 20) this.#open = this.#open.filter((other) => other !== trial);
    }
  }

  /** The decimal mark, if this column can be read with just one of them. */
  get provenMark(): Mark | undefined {
    const [only, other] = this.#fitting();
    return only instanceof NumberCandidate && only.fractions && !other ? only.mark : undefined;
  }

  settle(evidence: MarkEvidence, warn: Warn): Reading {
    const column = `column ${excerpt(this.name)}`;
    if (this.#first === undefined && !this.#declared) {
      return this.#emptyText ? textReading : { type: new Null(), parse: () => null };
    }
    const fitting = this.#fitting();
    if (fitting.length === 0) return this.#withMisfits(column, warn);
    const chosen = this.#choose(fitting, evidence);
    const reading = typeof chosen === "string" ? chosen : chosen.settle();
    if (typeof reading === "string") {
      if (this.#declared) throw new Error(`${column} cannot be read as ${this.#declared}: ${reading}.`);
      warn(`${column} stays text: ${reading}.`);
      return textReading;
    }
    if (chosen instanceof NumberCandidate && chosen.mark === "," && fitting.length > 1) {
      warn(
        `${excerpt(chosen.example)} in ${column} is read as a fraction, since other columns have decimal commas. Set "decimal" to settle it.`,
      );
    }
    if (reading === textReading || this.#declared === "binary") return reading;
    return { type: reading.type, parse: (text) => (text === "" ? null : reading.parse(text)) };
  }

  #fitting(): Candidate[] {
    return this.#trials.filter(({ misfits }) => misfits === 0).map(({ candidate }) => candidate);
  }

  /** Among numbers, the decimal mark may be in doubt. */
  #choose([first, second]: Candidate[], { proven, delimiter }: MarkEvidence): Candidate | string {
    if (!(first instanceof NumberCandidate) || this.options.decimal) return first!;
    const doubt = `its numbers, such as ${excerpt(first.example)}, can be read in more than one way. Set "decimal" to "." or ","`;
    const numbers = second instanceof NumberCandidate ? [first, second] : [first];
    const fractional = numbers.find(({ fractions }) => fractions);
    // Without a fraction, 192.168.100.200 and 100,200,300 need not be numbers at all.
    if (!fractional) return first.groups && !this.#declared ? doubt : first;
    const commaIsUsual = delimiter !== "," && delimiter !== undefined;
    if (numbers.length === 1) {
      return fractional.mark === "." || commaIsUsual || fractional.groups || this.#declared
        ? fractional
        : doubt;
    }
    // Every value is like 1.234 or 1,234.
    const likely =
      fractional.mark === ","
        ? commaIsUsual && proven.has(",") && !proven.has(".")
        : !(commaIsUsual && proven.has(",")) && (delimiter !== ";" || proven.has("."));
    return likely ? fractional : doubt;
  }

  #withMisfits(column: string, warn: Warn): Reading {
    const { candidate, fits, misfits, firstMisfit } = this.#trials.reduce((a, b) =>
      b.fits > a.fits ? b : a,
    );
    const { text = "", line = 0 } = firstMisfit ?? {};
    const advice = needsDateOrder(text)
      ? 'Set "dates" to "dmy" or "mdy" for the order of day and month.'
      : 'If it stands for a missing value, list it in "nulls".';
    if (this.#declared)
      throw new LineError(line, `${excerpt(text)} in ${column} is not ${candidate.noun}. ${advice}`);
    const first = this.#first ?? "";
    if (needsDateOrder(first) && !this.options.dates) {
      warn(`${column} stays text. To read ${excerpt(first)} as a date, set "dates" to "dmy" or "mdy".`);
    } else if (fits >= misfits && !/^[+0]\d+$/.test(text)) {
      warn(
        `${column} stays text, because ${excerpt(text)} on line ${line} is not ${candidate.noun}. ${advice}`,
      );
    } else if (/^(\([\d.,]+\)|[\d.,]+(-| ?[%€$£]| [\p{L}°]{1,3})|-?[€$£] ?-?[\d.,]+)$/u.test(text)) {
      warn(`${column} stays text, because ${excerpt(text)} on line ${line} is more than a plain number.`);
    }
    return textReading;
  }
}

/** A name in `types` that no column has is most likely misspelt. */
export function checkDeclaredNames(options: ReadOptions, names: readonly string[]): void {
  const unknown = Object.keys(options.types ?? {}).find((name) => !names.includes(name));
  if (unknown === undefined || names.length === 0) return;
  throw new Error(`"types" names ${excerpt(unknown)}, but the columns are ${names.map(excerpt).join(", ")}.`);
}

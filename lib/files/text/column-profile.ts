// Chooses one type for a column of text, after seeing all of it. When in doubt, it stays text.
import { Null } from "apache-arrow";
import { decodeText } from "../../tables/text-reader.ts";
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
  firstMisfit?: { readonly text: string; readonly line: number; readonly file: string | undefined };
}

/** What the rest of the file says about its decimal mark. */
export interface MarkEvidence {
  /** The marks that some column proves. */
  readonly proven: ReadonlySet<Mark | undefined>;
  readonly delimiter?: string | undefined;
}

export class ColumnProfile {
  /** The file that is being observed, if there are several. */
  file: string | undefined;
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
          timestampCandidate(dates),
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
      if (trial.candidate.observe(text)) trial.fits++;
      else this.#misfit(trial, text, line);
    }
  }

  /** The same for UTF-8, which is decoded only if some candidate asks for that. */
  observeBytes(bytes: Uint8Array, start: number, end: number, line: number): void {
    if (this.#first === undefined || start === end) return this.observe(decodeText(bytes, start, end), line);
    const open = this.#open;
    let text: string | undefined;
    for (let at = 0; at < open.length; at++) {
      const trial = open[at]!;
      const { candidate } = trial;
      if (
        candidate.observeBytes?.(bytes, start, end) ??
        candidate.observe((text ??= decodeText(bytes, start, end)))
      )
        trial.fits++;
      else this.#misfit(trial, trial.firstMisfit ? "" : decodeText(bytes, start, end), line);
    }
  }

  #misfit(trial: Trial, text: string, line: number): void {
    trial.firstMisfit ??= { text, line, file: this.file };
    // A trial goes on after a misfit, to tell a column of numbers with a stray word from plain text.
    if (++trial.misfits > trial.fits + 20) this.#open = this.#open.filter((other) => other !== trial);
  }

  /** Whether it has values, and all of them so far are something other than text. */
  get isTyped(): boolean {
    return this.#first !== undefined && this.#declared !== "text" && this.#fitting().length > 0;
  }

  get isDeclared(): boolean {
    return this.#declared !== undefined;
  }

  /** Throws if a value does not fit the type that `types` names. */
  checkDeclared(): void {
    if (!this.#declared || this.#fitting().length > 0) return;
    const { candidate, firstMisfit } = this.#closest();
    const { text, line } = firstMisfit!;
    throw new LineError(
      line,
      `${excerpt(text)} in column ${excerpt(this.name)} is not ${candidate.noun}. ${adviceOn(text)}`,
    );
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
    return { ...reading, parse: (text) => (text === "" ? null : reading.parse(text)) };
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

  #closest(): Trial {
    return this.#trials.reduce((a, b) => (b.fits > a.fits ? b : a));
  }

  #withMisfits(column: string, warn: Warn): Reading {
    const { candidate, fits, misfits, firstMisfit } = this.#closest();
    const { text, line, file } = firstMisfit!;
    const misfit = `${excerpt(text)} on line ${line}${file === undefined ? "" : ` of "${file}"`}`;
    const first = this.#first ?? "";
    if (needsDateOrder(first) && !this.options.dates) {
      warn(`${column} stays text. To read ${excerpt(first)} as a date, set "dates" to "dmy" or "mdy".`);
    } else if (fits >= misfits && !/^[+0]\d+$/.test(text)) {
      const heading =
        misfits === 1 && text === first ? ' If that line belongs to the header, set "skip".' : "";
      warn(`${column} stays text, because ${misfit} is not ${candidate.noun}. ${adviceOn(text)}${heading}`);
    } else if (/^(\([\d.,]+\)|[\d.,]+(-| ?[%€$£]| [\p{L}°]{1,3})|-?[€$£] ?-?[\d.,]+)$/u.test(text)) {
      warn(`${column} stays text, because ${misfit} is more than a plain number.`);
    } else if (/^\d\d?([-/. ])(\d\d?|[a-z]{3})\1\d\d( \d.*)?$/i.test(text) && /[/a-z]/i.test(text)) {
      warn(`${column} stays text, because the year of ${misfit} has only two digits.`);
    }
    return textReading;
  }
}

function adviceOn(misfit: string): string {
  return needsDateOrder(misfit)
    ? 'Set "dates" to "dmy" or "mdy" for the order of day and month.'
    : 'If it stands for a missing value, list it in "nulls".';
}

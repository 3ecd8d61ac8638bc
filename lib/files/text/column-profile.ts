// Chooses one type for a column of text, after seeing all of it. When in doubt, it stays text.
import { Null } from "apache-arrow";
import { decodeText } from "../../tables/text-reader.ts";
import type { Warn } from "../codec.ts";
import { excerpt, LineError } from "../file-error.ts";
import type { ReadOptions } from "../file-properties.ts";
import type { Candidate, Mark, Reading } from "./candidate.ts";
import { dateCandidate, timestampCandidate } from "./date-candidates.ts";
import { type DateOrder, needsDateOrder } from "../../tables/casting/parse-date.ts";
import { booleanCandidate, declaredCandidate, textReading } from "./declared-candidate.ts";
import { chooseMark, type Evidence, provenOf } from "./evidence.ts";
import { NumberCandidate } from "./number-candidate.ts";
import { plainNumber } from "./plain-number.ts";

interface Trial {
  readonly candidate: Candidate;
  fits: number;
  misfits: number;
  firstMisfit?: { readonly text: string; readonly line: number; readonly file: string | undefined };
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

  /** `isStored` if the file holds it as a number or a date, and not as text. */
  observe(text: string, line: number, isStored = false): void {
    if (text === "") {
      this.#emptyText = true;
      return;
    }
    this.#first ??= text;
    for (const trial of this.#open) {
      const { candidate } = trial;
      if (
        isStored && candidate instanceof NumberCandidate
          ? candidate.observeStored(text)
          : candidate.observe(text)
      )
        trial.fits++;
      else this.#misfit(trial, text, line);
    }
  }

  /** The same for UTF-8, which is decoded only if some candidate asks for that. */
  observeBytes(bytes: Uint8Array, start: number, end: number, line: number): void {
    if (this.#first === undefined || start === end) return this.observe(decodeText(bytes, start, end), line);
    const open = this.#open;
    let text: string | undefined;
    let isNumeral: boolean | undefined;
    for (let at = 0; at < open.length; at++) {
      const trial = open[at]!;
      const { candidate } = trial;
      let fits: boolean | undefined;
      if (!(candidate instanceof NumberCandidate)) fits = candidate.observeBytes?.(bytes, start, end);
      else if ((isNumeral ??= plainNumber.scan(bytes, start, end))) fits = candidate.observeScanned();
      if (fits ?? candidate.observe((text ??= decodeText(bytes, start, end)))) trial.fits++;
      else this.#misfit(trial, trial.firstMisfit ? "" : (text ??= decodeText(bytes, start, end)), line);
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

  /** The decimal mark, or the order of day and month, if this column alone can be read with just one. */
  proves(delimiter: string | undefined): Mark | DateOrder | undefined {
    const [only, other] = this.#fitting();
    if (!(only instanceof NumberCandidate)) return only?.days?.proven;
    const shows = !other && (only.hasMark || only.groups);
    return shows ? chooseMark([only], { proven: new Set(), delimiter })?.mark : undefined;
  }

  /** Whether the text would fit in among its values. */
  takes(text: string): boolean {
    const alone = new ColumnProfile(this.name, this.options);
    alone.observe(text, 0);
    return this.#trials.some(({ misfits }, at) => misfits === 0 && alone.#trials[at]!.fits > 0);
  }

  settle(evidence: Evidence, warn: Warn): Reading {
    const column = `column ${excerpt(this.name)}`;
    if (this.#first === undefined && !this.#declared) {
      return this.#emptyText ? textReading : { type: new Null(), parse: () => null };
    }
    const fitting = this.#fitting();
    if (fitting.length === 0) return this.#withMisfits(column, warn);
    const chosen = this.#choose(fitting, evidence);
    const reading = typeof chosen === "string" ? chosen : chosen.settle(provenOf(evidence, "dmy", "mdy"));
    if (typeof reading === "string") {
      if (this.#declared) throw new Error(`${column} cannot be read as ${this.#declared}: ${reading}.`);
      warn(`${column} stays text: ${reading}.`);
      return textReading;
    }
    const mark = chosen instanceof NumberCandidate ? chosen.mark : undefined;
    const marked = fitting.find((each) => each instanceof NumberCandidate && each.hasMark) as
      NumberCandidate | undefined;
    if (marked && fitting.length > 1 && (mark === "," || marked.mark === ",")) {
      warn(
        `${excerpt(marked.example)} in ${column} is read with "${mark}" as its decimal mark, as other columns have it. Set "decimal" to settle it.`,
      );
    }
    if (reading === textReading || this.#declared === "binary") return reading;
    return { ...reading, mark, parse: (text) => (text === "" ? null : reading.parse(text)) };
  }

  #fitting(): Candidate[] {
    return this.#trials.filter(({ misfits }) => misfits === 0).map(({ candidate }) => candidate);
  }

  /** Among numbers, the decimal mark may be in doubt. */
  #choose(fitting: readonly Candidate[], evidence: Evidence): Candidate | string {
    const numbers = fitting.filter((candidate) => candidate instanceof NumberCandidate);
    if (numbers.length === 0 || this.options.decimal) return fitting[0]!;
    return (
      chooseMark(numbers, evidence) ??
      `its numbers, such as ${excerpt(numbers[0]!.example)}, can be read in more than one way. Set "decimal" to "." or ","`
    );
  }

  #closest(): Trial {
    return this.#trials.reduce((a, b) => (b.fits > a.fits ? b : a));
  }

  #withMisfits(column: string, warn: Warn): Reading {
    const { candidate, fits, misfits, firstMisfit } = this.#closest();
    const { text, line, file } = firstMisfit!;
    const misfit = `${excerpt(text)} on line ${line}${file === undefined ? "" : ` of "${file}"`}`;
    const first = this.#first ?? "";
    if (fits >= misfits && !/^[+0]\d+$/.test(text)) {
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
    ? "It has day and month in another order than the rest."
    : 'If it stands for a missing value, list it in "nulls".';
}

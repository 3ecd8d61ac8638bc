// With `repeat: "append"`, each iteration writes a hidden Arrow file, which a store commits and takes back like
// any other. When the outermost loop ends they become the one file, in the iterations' order.
import type { Iterations, OutputNote } from "./file-ledger.ts";

/** The path that the user named. */
export function wholeOf({ path, partOf }: OutputNote): string {
  return partOf ? path.replace(/[^/\\]*$/, () => partOf.name) : path;
}

export class AppendedParts {
  readonly paths = new Set<string>();
  /** By an iteration of any loop around them, and then by their own place: a second attempt's replaces the first's. */
  readonly #within = new Map<string, Map<string, OutputNote>>();

  add(part: OutputNote): void {
    const { operator, iterations } = part;
    const place = `${keyOf(iterations)} ${operator}`;
    this.paths.add(part.path);
    for (let depth = 0; depth <= iterations.length; depth++) {
      const key = keyOf(iterations.slice(0, depth));
      this.#within.set(key, (this.#within.get(key) ?? new Map<string, OutputNote>()).set(place, part));
    }
  }

  within(iterations: Iterations): OutputNote[] {
    return [...(this.#within.get(keyOf(iterations))?.values() ?? [])];
  }

  /** The parts of each file of this outermost loop, in order. */
  filesOf(loop: string): OutputNote[][] {
    const files = new Map<string, OutputNote[]>();
    for (const part of this.within([])) {
      if (part.iterations[0]!.loop !== loop) continue;
      const path = wholeOf(part);
      if (!files.has(path)) files.set(path, []);
      files.get(path)!.push(part);
    }
    return Array.from(files.values(), (parts) => parts.toSorted(byIterations));
  }
}

function keyOf(iterations: Iterations): string {
  return JSON.stringify(iterations.map(({ loop, iteration }) => [loop, iteration]));
}

/** Of two parts from one operator. */
function byIterations(a: OutputNote, b: OutputNote): number {
  const depth = a.iterations.findIndex(({ iteration }, at) => iteration !== b.iterations[at]!.iteration);
  return a.iterations[depth]!.iteration - b.iterations[depth]!.iteration;
}

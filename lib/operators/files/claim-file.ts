import type { OperatorContext } from "../define-operator.ts";
import { isSameFile } from "../../files/file-system.ts";

interface Claim {
  readonly path: string;
  readonly operator: string;
  readonly values: string;
  warned: boolean;
}

/** The files that each run has written, by a spelling that ignores case. A run is known by its signal. */
const runs = new WeakMap<AbortSignal, Map<string, Claim[]>>();

/** Notes that a file is about to be written, so that one run never replaces its own file unnoticed. */
export async function claimFile(
  path: string,
  values: string,
  context: Pick<OperatorContext, "id" | "signal" | "warn">,
): Promise<void> {
  const files = runs.get(context.signal) ?? new Map<string, Claim[]>();
  runs.set(context.signal, files);
  const spelling = path.normalize().toLowerCase();
  const earlier = files.get(spelling) ?? [];
  if (!earlier.some((claim) => claim.path === path)) {
    files.set(spelling, [...earlier, { path, operator: context.id, values, warned: false }]);
  }
  for (const claim of earlier) {
    if (claim.path !== path && !(await isSameFile(claim.path, path))) continue;
    const sameOperator = claim.operator === context.id;
    if (sameOperator && claim.values !== values) {
      throw new Error(
        `Both ${claim.values} and ${values} lead to "${path}". Add a variable such as {i} to the path.`,
      );
    }
    if (claim.warned) continue;
    claim.warned = true;
    context.warn(
      sameOperator
        ? `"${path}" is written again, and keeps only the last iteration's rows. For a file each, put a variable such as {i} in the path.`
        : `"${path}" is also written by "${claim.operator}", and keeps only the rows of whichever ends last.`,
    );
  }
}

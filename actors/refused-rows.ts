/** From the Loop End of a loop that skips: it is the iteration that has failed, and not the loop. */
export class RefusedRows extends Error {
  constructor(
    readonly loop: string,
    cause: Error,
  ) {
    super(cause.message, { cause });
  }
}

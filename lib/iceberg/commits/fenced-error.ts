/** Another process has committed to the store since this one last did. This one can commit no more. */
export class FencedError extends Error {
  override readonly name = "FencedError";

  constructor(location: string) {
    super(`Another process has taken over the store "${location}", and goes on from its last commit`);
  }
}

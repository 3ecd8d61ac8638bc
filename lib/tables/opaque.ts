/** Stands for a variable that cannot leave its language. Using it in another one is an error. */
export class Opaque {
  constructor(readonly description: string) {}

  toJSON(): string {
    return this.description;
  }
}

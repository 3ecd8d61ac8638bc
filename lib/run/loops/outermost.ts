import type { Caller } from "../../snippets/caller.ts";
import type { Scope, Variables } from "../../snippets/host.ts";
import { outermostScope } from "../outermost-scope.ts";

/** The scope under a loop's variables. Its entries keep it, also when they move from one lane's loop to another's. */
export class Outermost {
  readonly scope: Scope;
  /** That of the loop which has the entries now. */
  caller: (() => Caller) | undefined;

  constructor(signal: AbortSignal, parameters: Variables) {
    this.scope = outermostScope({ number: 1, signal, caller: () => this.caller!() }, parameters);
  }
}

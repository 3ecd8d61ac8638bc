// Calls from one thread to an object on another, in both directions over one port.
import { causesOf, fatal, isFatal } from "../../../actors/fatal.ts";
import { type PackedError, packError, unpackError } from "../packed-result.ts";
import { adviceOf } from "../../steps/advice.ts";
import { messageOf } from "../../validation/message-of.ts";
import { BudgetSpent } from "../../run/attempts/call-errand.ts";
import { RunError } from "../../run/run-error.ts";

type Methods<T> = { readonly [Name in keyof T]: (...values: never[]) => unknown };

/** What a failure is reported and retried by. An `onAsk` may throw such an error at a lane. */
interface Plain {
  readonly name: string;
  readonly message: string;
  readonly retryable: false | undefined;
  readonly retryAfter: number;
}

interface Thrown {
  readonly error: PackedError | Plain;
  readonly isFatal: boolean;
  readonly isBudgetSpent: boolean;
}

export type CallMessage =
  /** With no id, no answer is wanted. */
  | { readonly id?: number; readonly method: string; readonly values: readonly unknown[] }
  | { readonly id: number; readonly value?: unknown; readonly thrown?: Thrown };

/** Ids outlast a run, so that a late answer never meets another run's call. */
let nextId = 0;

export class Calls<Theirs extends Methods<Theirs>> {
  readonly #post: (message: CallMessage) => void;
  readonly #ours: object;
  readonly #pending = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
  #broken: Error | undefined;

  constructor(post: (message: CallMessage) => void, ours: object) {
    this.#post = post;
    this.#ours = ours;
  }

  call<Name extends keyof Theirs & string>(
    method: Name,
    ...values: Parameters<Theirs[Name]>
  ): Promise<Awaited<ReturnType<Theirs[Name]>>> {
    return new Promise((resolve, reject) => {
      if (this.#broken) throw this.#broken;
      const id = nextId++;
      this.#post({ id, method, values });
      this.#pending.set(id, { resolve, reject });
    });
  }

  send<Name extends keyof Theirs & string>(method: Name, ...values: Parameters<Theirs[Name]>): void {
    if (!this.#broken) this.#post({ method, values });
  }

  receive(message: CallMessage): void {
    if ("method" in message) return void this.#answer(message);
    const { id, value, thrown } = message;
    const call = this.#pending.get(id);
    this.#pending.delete(id);
    if (thrown) call?.reject(errorOf(thrown));
    else call?.resolve(value as never);
  }

  /** Fails every call, also those to come. Says whether one was waiting. */
  break(error: Error): boolean {
    const waiting = [...this.#pending.values()];
    this.#broken ??= fatal(error);
    this.#pending.clear();
    for (const call of waiting) call.reject(this.#broken);
    return waiting.length > 0;
  }

  async #answer({ id, method, values }: Extract<CallMessage, { method: string }>): Promise<void> {
    const ours = this.#ours as Record<string, (...values: readonly unknown[]) => unknown>;
    if (id === undefined) return void ours[method]!(...values);
    try {
      this.#post({ id, value: await ours[method]!(...values) });
    } catch (cause) {
      const error = cause instanceof RunError ? packError(cause) : plainOf(cause);
      const isBudgetSpent = causesOf(cause).some((each) => each instanceof BudgetSpent);
      this.#post({ id, thrown: { error, isFatal: isFatal(cause), isBudgetSpent } });
    }
  }
}

function plainOf(cause: unknown): Plain {
  const { isFinal, after } = adviceOf(cause);
  const name = cause instanceof Error ? cause.name : "Error";
  // It is worded again on the other side, with its name.
  const message = messageOf(cause).replace(`${name}: `, "");
  return { name, message, retryable: isFinal ? false : undefined, retryAfter: after };
}

function errorOf(thrown: Thrown): Error {
  const error =
    "reason" in thrown.error ? unpackError(thrown.error) : Object.assign(new Error(), thrown.error);
  if (thrown.isBudgetSpent) error.cause = new BudgetSpent();
  return thrown.isFatal ? fatal(error) : error;
}

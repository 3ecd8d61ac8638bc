// What each operator does to the type of a row. Nothing here exists at run time.
import type { RecordBatch, Table } from "apache-arrow";
import type { Awaitable } from "../../actors/awaitable.ts";
import type { Decimal, Row, Value } from "../tables/value.ts";
import type { SnippetContext } from "./snippet-context.ts";
import type { TypedTable } from "./typed-table.ts";
import type { OrVariable } from "./value-types.ts";

/** Text in the operator's language, or a function. It reads the variables V, and over them what is `Own` to it. */
export type Snippet<V, Own, Result> = string | SnippetFunction<V, Own, Result>;

export type SnippetFunction<V, Own, Result> = (
  scope: Own & Without<V, keyof Own | "attempt" | "signal"> & BuiltIn<V>,
  context: SnippetContext,
) => Awaitable<Result>;

// An intersection, not a `Merge`, so that `row` and `signal` are known in a function that is generic in V.
type Without<V, Names> = { [K in keyof V as Exclude<K, Names>]: V[K] };

interface BuiltIn<V> {
  /** From 1. */
  attempt: Unless<V, "attempt", number>;
  /** Aborts on a timeout, a skip and a cancel. */
  signal: Unless<V, "signal", AbortSignal>;
}

/** The variable's type, if there is one of that name. */
type Unless<V, Name extends string, T> =
  V extends Record<Name, infer Own> ? (unknown extends Own ? never : Own) : T;

export type Column<R> = keyof R & string;

/** One plain object type, which is how an editor then shows it. */
export type Plain<T> = { -readonly [K in keyof T]: T[K] } & {};

/** Both, with the second's type for a name that they share. */
export type Merge<A, B> = A extends unknown
  ? Plain<{ [K in keyof A as string extends keyof B ? K : Exclude<K, keyof B>]: A[K] } & B>
  : never;

export type FileRow = { path: string; name: string; bytes: number; modified: Date };

/** What `output` or a script may give. */
export type Rows = object | null;

/** The row type of such rows. */
export type RowIn<Given> = Given extends null | undefined
  ? never
  : Given extends Table | RecordBatch
    ? Row
    : Given extends TypedTable<infer R> | readonly (infer R)[]
      ? R
      : Given;

type Cell<T> = T extends undefined ? null : T;

export type Mapped<R, Columns> = Merge<
  R,
  { [K in keyof Columns]: Columns[K] extends (...given: never[]) => infer T ? Cell<Awaited<T>> : Value }
>;

export type WithAdded<R, Added> = Added extends object
  ? Merge<R, { [K in keyof Added]-?: Cell<Added[K]> | ({} extends Pick<Added, K> ? null : never) }>
  : R;

export type Selection<R> = readonly Column<R>[] | Readonly<Record<string, Column<R>>>;

export type Selected<R, S> = S extends readonly (infer K extends keyof R)[]
  ? Plain<Pick<R, K>>
  : Plain<{ [K in keyof S]: R[S[K] & keyof R] }>;

export type Dropped<R, S> = S extends readonly (infer K extends keyof R)[] ? Plain<Omit<R, K>> : never;

export type Order<R> =
  | OrVariable<Column<R>>
  | { readonly column: OrVariable<Column<R>>; readonly descending?: OrVariable<boolean> };

export type Call<R> =
  readonly ["count"] | readonly ["count" | "sum" | "mean" | "min" | "max" | "concat", Column<R>];

type Result<Name, T> = Name extends "min" | "max"
  ? T
  : Name extends "concat"
    ? string | Extract<T, null>
    : number | Extract<T, Name extends "sum" ? null | bigint | Decimal : null>;

/** Without groups there is a row even for no rows, and then only a count has a value. */
export type Aggregated<R, By extends keyof R, Columns> = Plain<
  Pick<R, By> & {
    [K in keyof Columns]: Columns[K] extends readonly [infer Name, infer Source extends keyof R]
      ? Name extends "count"
        ? number
        : Result<Name, Cell<R[Source]>> | ([By] extends [never] ? null : never)
      : number;
  }
>;

export type How = "inner" | "left" | "right" | "full" | "cross";

export type On<L, R> =
  (Column<L> & Column<R>) | readonly (Column<L> & Column<R>)[] | { readonly [K in Column<L>]?: Column<R> };

/** Keys with one name on both sides, which become one column. */
type Shared<Keys> = Keys extends string
  ? Keys
  : Keys extends readonly (infer K)[]
    ? K
    : { [K in keyof Keys]: Keys[K] extends K ? K : never }[keyof Keys];

type Gap<H, Hows> = H extends Hows ? null : never;

export type Joined<L, R, Keys, H, Suffix extends string> = string extends keyof L | keyof R
  ? Row
  : Plain<
      {
        [K in keyof L]: L[K] | (K extends Shared<Keys> ? KeyOfRight<R, K, H> : Gap<H, "right" | "full">);
      } & {
        [K in Exclude<Column<R>, Shared<Keys>> as K extends keyof L ? `${K}${Suffix}` : K]:
          R[K] | Gap<H, "left" | "full">;
      }
    >;

type KeyOfRight<R, K, H> = H extends "right" | "full" ? R[K & keyof R] : never;

import type { Table, Vector } from "apache-arrow";

type Retyped = "get" | "at" | "toArray" | "slice" | "getChild" | typeof Symbol.iterator;

/** The Arrow table that a snippet is given, with the type of its rows. */
export interface TypedTable<R> extends Omit<Table, Retyped>, Iterable<R> {
  get(index: number): R | null;
  at(index: number): R | null;
  toArray(): R[];
  slice(begin?: number, end?: number): TypedTable<R>;
  getChild(name: string): Vector | null;
}

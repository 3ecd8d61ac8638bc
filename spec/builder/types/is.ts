// The compiler relates two such functions only if it finds A and B identical.
// oxlint-disable-next-line no-unnecessary-type-parameters
type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** `is<T>()(value)` compiles only if the value's type is exactly T: not wider, not narrower, not any. */
export declare function is<Expected>(): <Actual>(
  value: Actual,
  ...mismatch: Same<Actual, Expected> extends true ? [] : [expected: Expected, actual: Actual]
) => Actual;

export declare function rowOf<R>(flow: { run(): Promise<{ rows: R[] }> }): R;

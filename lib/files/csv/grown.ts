interface TypedArray {
  readonly length: number;
  set(source: never, offset: number): void;
}

/** The same elements, with room for at least this many. Doubling keeps the copying linear. */
export function grown<Elements extends TypedArray>(array: Elements, length: number): Elements {
  if (length <= array.length) return array;
  const longer = new (array.constructor as new (length: number) => Elements)(
    Math.max(length, 2 * array.length),
  );
  longer.set(array as never, 0);
  return longer;
}

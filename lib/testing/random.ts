/** Gives numbers from 0 up to 1. */
export type Random = () => number;

/** A counter put through an integer hash. Each stream of a seed is independent of the others. */
export function seededRandom(seed: number, stream: number): Random {
  let counter = scramble(scramble(seed) ^ scramble(Math.floor(seed / 2 ** 32) + stream * 7919));
  return () => scramble((counter = (counter + 0x9e3779b9) | 0)) / 2 ** 32;
}

export function oneOf<T>(random: Random, items: readonly [T, ...T[]]): T {
  return items[Math.floor(random() * items.length)] ?? items[0];
}

function scramble(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}

/** The megabytes that this thread holds on to, in its heap and in array buffers. */
export function memoryInUse(): number {
  if (!globalThis.gc) throw new Error("The benchmarks need node --expose-gc; start them with npm run bench");
  // Buffers that one collection finds dead are counted until the next.
  globalThis.gc();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 1e6;
}

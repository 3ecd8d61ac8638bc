// The word of shared memory in which Pyodide looks for a signal. It clears the word when it has seen one.
const SIGINT = 2;

/** A page has shared memory only if it is cross-origin isolated. */
export function createInterruptWord(): Int32Array | undefined {
  return typeof SharedArrayBuffer === "function" ? new Int32Array(new SharedArrayBuffer(4)) : undefined;
}

export function signalThrough(word: Int32Array | undefined): void {
  if (!word) return;
  Atomics.store(word, 0, SIGINT);
  Atomics.notify(word, 0);
}

/** Before each request, since a signal that came too late is not meant for the next snippet. */
export function clearSignal(word: Int32Array | undefined): void {
  if (word) word[0] = 0;
}

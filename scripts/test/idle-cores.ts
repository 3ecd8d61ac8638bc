import { cpus } from "node:os";

/** Gives a function that tells how many cores have stood idle since it was last called. */
export function watchIdleCores(): () => number {
  const read = (): [number, number] => [
    cpus().reduce((sum, { times }) => sum + times.idle, 0),
    performance.now(),
  ];
  let last = read();
  return () => {
    const [[idleBefore, before], [idle, now]] = [last, (last = read())];
    return (idle - idleBefore) / (now - before);
  };
}

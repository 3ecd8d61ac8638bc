// Checks many scenarios, on every core. Usage: npm run soak -- [COUNT] [FIRST SEED]
import { fork } from "node:child_process";
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { checkSeed } from "./scenario.ts";

const MAX_FAILURES = 5;

if (process.send) {
  process.on("message", (seed: number) => {
    checkSeed(seed).then(
      () => process.send!(""),
      (error: Error) => process.send!(error.message),
    );
  });
} else {
  const [count = 100_000, first = 1, ...rest] = process.argv.slice(2).map(Number);
  if (rest.length > 0 || !Number.isSafeInteger(count) || !Number.isSafeInteger(first) || count < 1) {
    console.error("usage: npm run soak -- [COUNT] [FIRST SEED]");
    process.exit(2);
  }
  let [taken, checked, failures] = [0, 0, 0];
  const started = performance.now();
  const report = () => {
    const seconds = (performance.now() - started) / 1000;
    console.log(
      `${checked} schedules in ${seconds.toFixed(0)} s (${(checked / seconds).toFixed(0)} a second), ${failures} failed`,
    );
  };

  async function work(): Promise<void> {
    const child = fork(import.meta.filename);
    let seed = first;
    const died = () => {
      console.error(`seed ${seed} ended its process`);
      process.exit(1);
    };
    child.on("exit", died);
    while (taken < count && failures < MAX_FAILURES) {
      child.send((seed = first + taken++));
      const [failure] = await once(child, "message");
      if (failure) console.error(`${failure}\nTo replay: npm run soak -- 1 ${seed}\n`);
      if (failure) failures += 1;
      if (++checked % 5000 === 0 && checked < count) report();
    }
    child.off("exit", died).disconnect();
  }

  await Promise.all(Array.from({ length: Math.min(count, availableParallelism()) }, work));
  report();
  process.exitCode = failures > 0 ? 1 : 0;
}

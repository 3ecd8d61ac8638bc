// Checks each seed that it is sent, and answers with the failure, or with no text.
import { checkSeed } from "./scenario.ts";

process.on("message", (seed: number) => {
  checkSeed(seed).then(
    () => process.send!(""),
    (error: Error) => process.send!(error.message),
  );
});

// A live run's history and server have a thread of their own, so that the page answers while a snippet is busy.
import { once } from "node:events";
import { startWorker } from "../../snippets/start-worker.ts";
import type { Command } from "../protocol.ts";
import { LineBuffer } from "../trace/line-buffer.ts";
import type { Sink } from "../trace/records.ts";
import type { Served } from "./serve.ts";
import type { FromServer, LiveSettings, ServerData, ToServer } from "./thread-messages.ts";

/** A run that is this many characters ahead of the server waits for it, though not for one that has died. */
const ahead = { characters: 1 << 24, milliseconds: 1000 };

export async function serveLive(
  settings: LiveSettings,
  follow: (command: Command) => Promise<void>,
): Promise<Served & { readonly show: Sink }> {
  const unread = new Int32Array(new SharedArrayBuffer(4));
  const workerData: ServerData = { ...settings, unread };
  const thread = startWorker(new URL("./server-thread.js", import.meta.url), { workerData });
  const [{ url }] = (await once(thread, "message")) as [{ url: string }];
  const send = (message: ToServer): void => thread.postMessage(message, []);
  let isUp = true;

  const lines = new LineBuffer((text) => {
    if (!isUp) return;
    const waiting = Atomics.add(unread, 0, text.length) + text.length;
    send(text);
    if (waiting > ahead.characters) Atomics.wait(unread, 0, waiting, ahead.milliseconds);
  });
  thread.on("message", (message: FromServer) => {
    if (!("command" in message)) return;
    void follow(message.command)
      .then(
        () => undefined,
        (error: Error) => error.message,
      )
      .then((refusal) => {
        lines.flush();
        send({ id: message.id, refusal });
      });
  });
  thread.on("error", (error) => process.emitWarning(`The inspector's server has stopped: ${error.message}`));
  thread.on("exit", () => (isUp = false));

  return {
    url,
    show: (record) => lines.add(record),
    async close() {
      lines.close();
      await thread.terminate();
    },
  };
}

// The program of a live run's server.
import { setTimeout as sleep } from "node:timers/promises";
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import { History } from "../history/history.ts";
import type { Command } from "../protocol.ts";
import { isOver } from "../trace/is-over.ts";
import type { TraceRecord } from "../trace/records.ts";
import { runSubject } from "./run-subject.ts";
import { serve } from "./serve.ts";
import type { FromServer, ServerData, ToServer } from "./thread-messages.ts";

/** A run that has not taken a command by now is inside a snippet. It takes it when that returns. */
const PATIENCE_MS = 500;

const { title, port, budget, unread } = workerData as ServerData;
const run = parentPort as MessagePort;
const history = new History(budget);
const asked = new Map<number, (refusal: string | undefined) => void>();
let commands = 0;

function send(message: FromServer): void {
  run.postMessage(message, []);
}

function receive(message: ToServer): void {
  if (typeof message !== "string") {
    asked.get(message.id)?.(message.refusal);
    return void asked.delete(message.id);
  }
  for (const line of message.split("\n")) if (line !== "") history.add(JSON.parse(line) as TraceRecord);
  Atomics.sub(unread, 0, message.length);
  Atomics.notify(unread, 0);
}

/** Reads what had been sent when it was called, so that an answer is never older than its request. */
function catchUp(): void {
  for (let left = Atomics.load(unread, 0); left > 0;) {
    const { message } = (receiveMessageOnPort(run) ?? {}) as { message?: ToServer };
    if (message === undefined) return;
    if (typeof message === "string") left -= message.length;
    receive(message);
  }
}

async function steer(command: Command): Promise<void> {
  const id = ++commands;
  const answered = new Promise<string | undefined>((resolve) => asked.set(id, resolve));
  send({ id, command });
  // A busy run cannot say so itself.
  const { status } = history.summary.now;
  if (command.type === "pause" && status === "running") history.add({ type: "status", status: "pausing" });
  if (command.type === "resume" && status === "pausing") history.add({ type: "status", status: "running" });
  if (command.type === "cancel" && !isOver(status)) history.add({ type: "status", status: "cancelling" });
  const cannotBeRefused = ["pause", "resume", "cancel"].includes(command.type);
  const refusal = await (cannotBeRefused
    ? Promise.race([answered, sleep(PATIENCE_MS, undefined)])
    : answered);
  if (refusal !== undefined) throw new Error(refusal);
}

const { url } = await serve(runSubject({ title, source: "live", history, steer, catchUp }), port);
run.on("message", receive);
send({ url });

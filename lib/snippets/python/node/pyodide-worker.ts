// The thread in which Pyodide runs under Node.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { parentPort, receiveMessageOnPort, workerData } from "node:worker_threads";
import type { PyodideAPI } from "pyodide";
import { describeDeath, embed, type Package, packageName, type Report, transferables } from "../embed.ts";
import type { Message } from "../protocol.ts";
import { SOURCES } from "../sources.ts";
import { bootPyodide } from "./boot-pyodide.ts";
import { enterFolder } from "./enter-folder.ts";
import { Mailbox } from "./mailbox.ts";
import type { ThreadData } from "./pyodide-thread.ts";

const data = workerData as ThreadData;
const mailbox = new Mailbox(data.mailbox);

function report(message: Report): void {
  parentPort!.postMessage(message, "reply" in message ? transferables(message.reply) : []);
}

const receive = (): Message => receiveMessageOnPort(data.requests)!.message as Message;
const post = (reply: Message): void => report({ reply });

function exchange(text: string): string {
  mailbox.answer({ text, buffers: [] }, post);
  return mailbox.take(receive).text;
}

function print(text: string): void {
  mailbox.beforePrint();
  report({ print: text });
}

/** Pyodide loads its own build of a package by name, with all that it needs. Any other wheel goes by path. */
function findPackage(entry: string, wheels: string, pyodide: PyodideAPI): Package {
  const name = packageName(entry);
  if (name !== entry) return { name, source: join(wheels, entry) };
  const plain = (text: string): string => text.toLowerCase().replaceAll(/[-_.]+/g, "-");
  const files = readdirSync(wheels).filter((file) => file.endsWith(".whl"));
  const own = files.filter((file) => plain(file.split("-")[0]!) === plain(name));
  if (own.length === 0 || own.includes(pyodide.lockfile.packages[plain(name)]?.file_name ?? ""))
    return { name, source: name };
  if (own.length === 1) return { name, source: join(wheels, own[0]!) };
  throw new Error(`python.packages: ${wheels} has several wheels of "${name}". Name one: ${own.join(", ")}.`);
}

async function start(): Promise<(request: Message) => Message> {
  const require = createRequire(import.meta.url);
  const home = dirname(require.resolve("pyodide/package.json"));
  const wheels = data.wheels ?? home;
  const sources = Object.entries(SOURCES).map(([name, url]) => [name, readFileSync(url, "utf8")] as const);
  const pyodide = await bootPyodide({
    home,
    wheels,
    cache: data.cache,
    zone: data.zone,
    sources: Object.fromEntries(sources),
  });
  const packages = data.packages.map((entry) => findPackage(entry, wheels, pyodide));
  const readZones = (): string =>
    readFileSync(require.resolve("moment-timezone/data/packed/latest.json"), "utf8");
  return embed(pyodide, {
    packages,
    wheels,
    print,
    readZones,
    interrupt: data.interrupt,
    exchange,
    showFiles: () => enterFolder(pyodide, data.folder),
  });
}

function serve(handle: (request: Message) => Message): void {
  report({ ready: true });
  try {
    for (;;) mailbox.answer(handle(mailbox.take(receive)), post);
  } catch (error) {
    report({ fatal: describeDeath(error) });
  }
}

// Pyodide writes its own stack traces here when it dies. The host reports the cause instead.
console.error = console.warn = () => {};
await start().then(serve, (error: Error) => report({ fatal: error.message }));

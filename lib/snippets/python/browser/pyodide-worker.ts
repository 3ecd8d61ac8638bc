// The Web Worker in which Pyodide runs in a browser.
import zones from "moment-timezone/data/packed/latest.json" with { type: "json" };
import type { loadPyodide } from "pyodide";
import { describeDeath, embed, importSources, packageName, type Report, transferables } from "../embed.ts";
import type { Message } from "../protocol.ts";
import type { WorkerSettings } from "./launcher.ts";

function report(message: Report): void {
  postMessage(message, { transfer: "reply" in message ? transferables(message.reply) : [] });
}

async function fetchSource([name, url]: [string, string]): Promise<[string, string]> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} could not be fetched (status ${response.status})`);
  return [name, await response.text()];
}

async function start(settings: WorkerSettings): Promise<(request: Message) => Message> {
  const { home, wheels } = settings;
  const entry = `${home}pyodide.mjs`;
  const loader = (await import(/* @vite-ignore */ /* webpackIgnore: true */ entry).catch(() => {
    throw new Error(`python.pyodideUrl: ${entry} could not be loaded`);
  })) as { loadPyodide: typeof loadPyodide };
  const [pyodide, sources] = await Promise.all([
    // Without a base of ours, Pyodide would turn to its CDN for a wheel that is missing.
    loader.loadPyodide({ indexURL: home, packageBaseUrl: wheels }),
    Promise.all(Object.entries(settings.sources).map(fetchSource)),
  ]);
  importSources(pyodide, Object.fromEntries(sources));
  const packages = settings.packages.map((item) => ({
    name: packageName(item),
    source: item.endsWith(".whl") ? wheels + item : item,
  }));
  return embed(pyodide, {
    packages,
    wheels,
    interrupt: settings.interrupt,
    print: (text) => report({ print: text }),
    readZones: () => JSON.stringify(zones),
  });
}

function serve(handle: (request: Message) => Message): void {
  addEventListener("message", ({ data }: MessageEvent<Message>) => {
    try {
      report({ reply: handle(data) });
    } catch (error) {
      report({ fatal: describeDeath(error) });
    }
  });
  report({ ready: true });
}

addEventListener(
  "message",
  ({ data }: MessageEvent<WorkerSettings>) => {
    start(data).then(serve, (error: Error) => report({ fatal: error.message }));
  },
  { once: true },
);

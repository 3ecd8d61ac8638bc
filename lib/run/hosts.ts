// The snippet hosts of one run. Python is loaded only if a snippet is written in it, or the options name one.
import { JavaScriptHost } from "../snippets/javascript/javascript-host.ts";
import type { PythonOptions } from "../snippets/python/options.ts";
import type { Language, Snippet, SnippetError, SnippetHost, Variables } from "../snippets/host.ts";
import { blank, holdSecrets } from "../validation/blank.ts";
import type { Graph } from "../workflow/graph.ts";
import { secretsOf } from "../workflow/parameters.ts";
import type { Problem } from "../validation/workflow-error.ts";

interface HostsOptions {
  readonly python?: PythonOptions | undefined;
  readonly directory?: string | undefined;
  readonly print?: ((text: string) => void) | undefined;
}

export class Hosts {
  /** The texts of the secret parameters. */
  secrets: readonly string[] = [];
  /** The digests of the modules that lanes elsewhere have imported. */
  readonly modulesElsewhere: Record<string, string> = {};
  readonly #options: HostsOptions;
  readonly #checksPython: boolean;
  readonly #javascript: JavaScriptHost;
  #python: SnippetHost | undefined;
  #closed = false;
  #releaseSecrets: (() => void) | undefined;

  /** With `checksPython`, a wrong interpreter or package is reported even if no snippet needs it. */
  constructor(options: HostsOptions, { checksPython = false } = {}) {
    this.#options = options;
    this.#javascript = new JavaScriptHost(options.directory);
    this.#checksPython = checksPython;
  }

  get(language: Language): SnippetHost {
    const host = language === "python" ? this.#python : this.#javascript;
    if (!host) throw new Error("Python was not started, since no snippet is written in it");
    return host;
  }

  /** Starts the hosts that the snippets need, and gives the problems of those that do not compile. */
  async compile(snippets: readonly Snippet[]): Promise<Problem[]> {
    const inLanguage = (language: Language): Snippet[] =>
      snippets.filter((each) => each.language === language);
    const refused = [...(await this.#javascript.compile(inLanguage("javascript")))];
    const { python, directory, print = printToStandardError } = this.#options;
    const isNamed = python?.executable !== undefined || Boolean(python?.packages?.length);
    if (inLanguage("python").length > 0 || (isNamed && this.#checksPython)) {
      const { createPythonHost } = await import("../snippets/python/python-host.ts");
      this.#python ??= await createPythonHost({
        python,
        directory,
        print: (text) => print(blank(text)),
        hasSecrets: () => this.secrets.length > 0,
      });
      if (this.#closed) await this.#python.close();
      else refused.push(...(await this.#python.compile(inLanguage("python"))));
    }
    return Promise.all(refused.map(problemOf));
  }

  /** From here until it is closed, the secret parameters are blanked in messages. */
  async setUp({ setup, parameters }: Graph, values: Variables): Promise<void> {
    if (this.#closed) return;
    this.#releaseSecrets?.();
    this.secrets = secretsOf({ parameters }, values);
    this.#releaseSecrets = holdSecrets(this.secrets);
    for (const snippet of setup) await this.get(snippet.language).setUp?.(snippet, values);
  }

  async moduleDigests(): Promise<Record<string, string>> {
    return { ...this.modulesElsewhere, ...(await this.#python?.moduleDigests?.()) };
  }

  /** Only Python has generators that can be seeded. */
  seededOutside(body: readonly Snippet[]): readonly string[] {
    return this.#python?.seededOutside?.(body) ?? [];
  }

  async saveGenerators(): Promise<string | undefined> {
    return this.#python?.saveGenerators?.();
  }

  async restoreGenerators(saved: string): Promise<void> {
    await this.#python?.restoreGenerators?.(saved);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#javascript.close();
    try {
      await this.#python?.close();
    } finally {
      this.#releaseSecrets?.();
    }
  }
}

async function problemOf({ snippet, line, message }: SnippetError): Promise<Problem> {
  const mayBeJavaScript =
    snippet.language === "python" &&
    message.includes("invalid syntax") &&
    (await new JavaScriptHost().compile([snippet])).length === 0;
  const hint = mayBeJavaScript
    ? `; it is read as Python, so for JavaScript set "language": "javascript"`
    : "";
  const place = `${snippet.name}${line === undefined ? "" : `, line ${line}`}`;
  return { ...(snippet.operator && { operator: snippet.operator }), message: `${place}: ${message}${hint}` };
}

export function printToStandardError(text: string): void {
  if (typeof process === "object" && process.stderr) process.stderr.write(text);
  else console.log(text.replace(/\n$/, ""));
}

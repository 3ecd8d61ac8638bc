// A client names a module by its file's name and its source. A worker looks for that among the modules that it was
// started with, so no path of a client's is ever imported.
import { statSync } from "node:fs";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import type { Sendable } from "../lanes/module/code-in-module.ts";
import { isLoadedByNode } from "../lanes/module/enable-typescript.ts";
import { receiveWorkflow } from "../lanes/module/send-workflow.ts";
import { moduleVersion, type Version, versionChanges } from "../run/version/version.ts";
import { WorkflowError } from "../validation/workflow-error.ts";
import type { Workflow } from "../workflow/workflow.ts";

interface NamedModule {
  readonly name: string;
  readonly source: Version;
}

export interface WantedModule extends NamedModule {
  /** How the client loaded it, which decides the text of its functions. */
  readonly byNode: boolean;
}

export interface Served {
  readonly modules: readonly (NamedModule & { readonly url: string })[];
  readonly version: string | undefined;
}

const quote = JSON.stringify;

export function wantedModule(url: URL | string): WantedModule {
  return { ...named(url), byNode: isLoadedByNode() };
}

export function servedModules(urls: readonly (URL | string)[], version: string | undefined): Served {
  return { modules: urls.map((url) => ({ ...named(url), url: String(url) })), version };
}

/** Throws a `WorkflowError` if the worker has no such module, or another version of it. */
export async function takeCode(
  sent: Sendable,
  { name, source, byNode }: WantedModule,
  version: string | undefined,
  served: Served,
): Promise<{ workflow: Workflow; url: string }> {
  const namesakes = served.modules.filter((each) => each.name === name);
  if (namesakes.length === 0) {
    const others = served.modules.map((each) => quote(each.name)).join(", ") || "none";
    refuse(
      `a worker does not serve ${quote(name)} (it has ${others}); start each as: dalsegno worker ${name} --temporal`,
    );
  }
  const areBothNamed = version !== undefined && served.version !== undefined;
  if (areBothNamed && version !== served.version)
    refuse(
      `a worker has version ${quote(served.version)} of ${quote(name)}, and this run has version ${quote(version)}`,
    );
  const [own, another] = namesakes.filter((each) => versionChanges(source, each.source).length === 0);
  const module = own ?? (areBothNamed && namesakes.length === 1 ? namesakes[0] : undefined);
  if (!module)
    refuse(
      `a worker has another version of ${quote(name)} or of what it imports; start each again with this one`,
    );
  if (another) refuse(`a worker serves two modules that it cannot tell apart, both named ${quote(name)}`);
  const { url } = module;
  return {
    workflow: await receiveWorkflow({ ...sent, module: { url, version: module.source, byNode } }),
    url,
  };
}

function named(url: URL | string): NamedModule {
  const path = fileURLToPath(url);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) refuse(`there is no module ${quote(path)}`);
  return { name: basename(path), source: moduleVersion(url) };
}

function refuse(message: string): never {
  throw new WorkflowError([{ message }]);
}

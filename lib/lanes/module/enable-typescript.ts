import module from "node:module";
import { pathToFileURL } from "node:url";

let enabling: Promise<void> | undefined;

/** Lets `import` load TypeScript: by the project's tsx, which knows more syntax, or else by Node itself. */
export function enableTypeScript(file: string): Promise<void> {
  return (enabling ??= enable(file));
}

/** Whether this thread's TypeScript is. Another thread must load it alike, or its functions have another text. */
export function isLoadedByNode(): boolean {
  const flags = [...process.execArgv, process.env["NODE_OPTIONS"]].join();
  return !enabling && nodeRunsTypeScript() && !/\btsx\b/.test(flags);
}

function nodeRunsTypeScript(): boolean {
  return Boolean((process.features as { typescript?: unknown }).typescript);
}

async function enable(file: string): Promise<void> {
  // In a checkout, this very file has been loaded by tsx.
  if (import.meta.url.endsWith(".ts")) return loadAs("module");
  const tsx = findTsx(file);
  if (tsx) ((await import(pathToFileURL(tsx).href)) as { register(): unknown }).register();
  else if (!nodeRunsTypeScript()) {
    throw new Error(
      `Node ${process.versions.node} does not run TypeScript. Install tsx (npm install --save-dev tsx), or use Node 22.18 or later`,
    );
  }
  loadAs(tsx ? "module" : "module-typescript");
}

function findTsx(file: string): string | undefined {
  for (const from of [file, import.meta.url]) {
    try {
      // Its CommonJS twin cannot find its own hooks.
      return module
        .createRequire(from)
        .resolve("tsx/esm/api")
        .replace(/\.cjs$/, ".mjs");
    } catch {
      continue;
    }
  }
  return undefined;
}

type Resolved = { url: string; format?: string };
type Resolve = (
  specifier: string,
  context: object,
  next: (specifier: string, context: object) => Resolved,
) => Resolved;

/**
 * Makes .ts files ES modules whatever their package.json says. As CommonJS they would get a second copy of this
 * library and of Arrow, whose values are not instances of the first one's classes.
 */
function loadAs(format: string): void {
  const { registerHooks } = module as { registerHooks?: (hooks: { resolve: Resolve }) => unknown };
  if (registerHooks) {
    registerHooks({
      resolve(specifier, context, next) {
        const found = next(specifier, context);
        return found.url.endsWith(".ts") ? { ...found, format } : found;
      },
    });
    return;
  }
  // Before Node 22.15, hooks are a module of their own.
  const source = `export async function resolve(specifier, context, next) {
    const found = await next(specifier, context);
    return found.url.endsWith(".ts") ? { ...found, format: "${format}" } : found;
  }`;
  module.register(`data:text/javascript,${encodeURIComponent(source)}`);
}

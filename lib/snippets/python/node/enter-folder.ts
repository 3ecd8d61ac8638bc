// Makes a real folder Pyodide's working folder.
import { constants, lstatSync } from "node:fs";
import type { PyodideAPI } from "pyodide";

interface FileNode {
  readonly mode: number;
  readonly mount: { readonly type: { realPath?(node: FileNode): string } };
}

/** The parts of Emscripten's file system that its types leave out. */
interface Nodes {
  lookupNode: (parent: FileNode, name: string) => FileNode;
  destroyNode(node: FileNode): void;
}

/** Under its own path, so that absolute paths into it work too, unless Pyodide needs that path for itself. */
export function enterFolder(pyodide: PyodideAPI, folder: string): void {
  const isTaken = !folder.startsWith("/") || /^\/(?:home|opt|(?:dev|proc|lib)(?:\/.*)?)?$/.test(folder);
  const path = isTaken ? "/working-folder" : folder;
  pyodide.mountNodeFS(path, folder);
  pyodide.FS.chdir(path);

  // It remembers every file that it has seen, and could not create one again that somebody else has removed.
  const nodes = pyodide.FS as unknown as Nodes;
  const remembered = nodes.lookupNode;
  nodes.lookupNode = (parent, name) => {
    const node = remembered(parent, name);
    if (!isStale(node)) return node;
    nodes.destroyNode(node);
    return remembered(parent, name);
  };
}

function isStale(node: FileNode): boolean {
  const path = node.mount.type.realPath?.(node);
  if (path === undefined) return false;
  try {
    return ((lstatSync(path).mode ^ node.mode) & constants.S_IFMT) !== 0;
  } catch {
    return true;
  }
}

// The files that Pyodide has under Node: those of the working folder and of the workflow's, and scratch files.
// All else would be in its memory and go nowhere, so it cannot be written.
import { constants, lstatSync, statSync } from "node:fs";
import { isAbsolute, posix, relative, resolve, sep } from "node:path";
import type { PyodideAPI } from "pyodide";
import { SCRATCH } from "../embed.ts";

const [KIND, FOLDER, READ_ONLY] = [0o170000, 0o040000, 0o555];

interface FileNode {
  mode: number;
  readonly contents?: Readonly<Record<string, FileNode>>;
  readonly mount: { readonly type: { realPath?(node: FileNode): string } };
}

/** The parts of Emscripten's file system that its types leave out. */
interface Nodes {
  ignorePermissions: boolean;
  readonly root: FileNode;
  readonly filesystems: { readonly NODEFS: never };
  lookupNode: (parent: FileNode, name: string) => FileNode;
  destroyNode(node: FileNode): void;
}

/** Gives the function that shows a workflow's folder in place of the last, and gives its path in Pyodide. */
export function enterFolder(pyodide: PyodideAPI, folder: string): (directory?: string) => string | undefined {
  const { FS } = pyodide;
  const nodes = FS as unknown as Nodes;
  /** Under its own path, so that absolute paths into it work too, unless Pyodide needs that path for itself. */
  const mount = (root: string, otherwise: string): string => {
    const isTaken =
      !root.startsWith("/") || /^\/(?:home|opt|(?:dev|proc|lib|opt\/snippet-host)(?:\/.*)?)?$/.test(root);
    const path = isTaken ? otherwise : root;
    nodes.ignorePermissions = true;
    FS.mkdirTree(path);
    lock(nodes.root);
    FS.chmod(SCRATCH, 0o777);
    nodes.ignorePermissions = false;
    FS.mount(nodes.filesystems.NODEFS, { root }, path);
    return path;
  };
  const working = mount(folder, "/working-folder");
  FS.chdir(working);

  // It remembers every file that it has seen, and could not create one again that somebody else has removed.
  const remembered = nodes.lookupNode;
  nodes.lookupNode = (parent, name) => {
    const node = remembered(parent, name);
    if (!isStale(node)) return node;
    nodes.destroyNode(node);
    return remembered(parent, name);
  };

  let shown: string | undefined;
  return (directory) => {
    if (shown) FS.unmount(shown);
    shown = undefined;
    if (!directory || !statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return undefined;
    const way = relative(folder, resolve(folder, directory));
    if (!isAbsolute(way) && way.split(sep)[0] !== "..") return posix.join(working, ...way.split(sep));
    return (shown = mount(resolve(folder, directory), "/workflow-folder"));
  };
}

/** Every folder that is in memory. */
function lock(node: FileNode): void {
  if ((node.mode & KIND) !== FOLDER) return;
  node.mode = FOLDER | READ_ONLY;
  for (const child of Object.values(node.contents ?? {})) lock(child);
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

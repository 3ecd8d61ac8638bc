// A loop's workflow on its way to another thread.
import { WorkflowError } from "../../validation/workflow-error.ts";
import type { Graph } from "../../workflow/graph.ts";
import { codeIn, laneWorkflow } from "../../workflow/lane-workflow.ts";
import { nodesIn } from "../../workflow/loop-body.ts";
import type { Workflow } from "../../workflow/workflow.ts";
import type { RunOptions } from "../../run/options.ts";
import { moduleVersion, type Version, versionChanges } from "../../run/version/version.ts";
import { type Sendable, withCode, withoutCode } from "./code-in-module.ts";
import { isLoadedByNode } from "./enable-typescript.ts";
import { importWorkflow } from "./import-workflow.ts";

export interface SentWorkflow extends Sendable {
  /** Absent if the loop holds no code. */
  readonly module: { readonly url: string; readonly version: Version; readonly byNode: boolean } | undefined;
}

export function sendWorkflow(graph: Graph, loop: string, { module, version }: RunOptions): SentWorkflow {
  const holders = new Set(nodesIn(graph, loop).flatMap((node) => (codeIn(node).length > 0 ? node.id : [])));
  const url = holders.size > 0 ? String(module) : undefined;
  return {
    ...withoutCode(laneWorkflow(graph, loop), holders, version !== undefined),
    module: url === undefined ? url : { url, version: moduleVersion(url), byNode: isLoadedByNode() },
  };
}

export async function receiveWorkflow(sent: SentWorkflow): Promise<Workflow> {
  if (!sent.module) return sent.workflow;
  const { url, version, byNode } = sent.module;
  const [changed] = sent.hasVersion ? [] : versionChanges(version, moduleVersion(url));
  if (changed !== undefined)
    throw new WorkflowError([
      { message: `${changed} has changed since this program loaded it; start it again` },
    ]);
  return withCode(sent, await importWorkflow(new URL(url), { byNode }));
}

import type { ResolveHook } from "node:module";

const watched = new URL("watched-uvu.ts", import.meta.url).href;

/** A module hook that gives specs the watched uvu. */
export const resolve: ResolveHook = (specifier, context, next) =>
  next(specifier === "uvu" && !context.parentURL?.startsWith(watched) ? watched : specifier, context);

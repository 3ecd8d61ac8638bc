// The built package, so that the figures are those that users get.
export * from "../dist/lib/index.js";

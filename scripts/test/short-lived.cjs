// Loaded into each process of the tests. Few live long enough to earn what V8 spends on optimizing: a second for Pyodide.
const { setFlagsFromString } = require("node:v8");

for (const flag of ["--no-wasm-tier-up", "--no-wasm-dynamic-tiering", "--no-turbo-inlining"])
  setFlagsFromString(flag);

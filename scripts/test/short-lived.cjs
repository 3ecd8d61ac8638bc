// Loaded into each process of the tests. V8 would spend a second on optimizing each Pyodide, few of which live longer.
require("node:v8").setFlagsFromString("--wasm-tiering-budget=1000000000");

export { fromTexera, type TexeraOptions } from "./from-texera.ts";
export { isTexeraExport } from "./is-texera-export.ts";

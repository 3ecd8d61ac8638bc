// Stands in for file-system.ts where there is no file system.
function unavailable(): never {
  throw new Error(
    '"read" and "write" need a file system, and a browser has none. Pass rows in with "values".',
  );
}

export {
  unavailable as basename,
  unavailable as getBuiltinModule,
  unavailable as isUtf8,
  unavailable as openFile,
  unavailable as resolvePath,
};

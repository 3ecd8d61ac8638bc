// Stands in for match-files.ts where there is no file system.
function unavailable(): never {
  throw new Error(
    '"files" and "read" need a file system, and a browser has none. Pass rows in with "values".',
  );
}

export { unavailable as kindOf, unavailable as matchFiles };

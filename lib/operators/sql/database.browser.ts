// Stands in for database.ts where DuckDB's native module cannot be loaded.
function unavailable(): never {
  throw new Error('"sql" runs on DuckDB\'s module for Node, which a browser cannot load');
}

export { unavailable as databasesOf, unavailable as queryProblems };

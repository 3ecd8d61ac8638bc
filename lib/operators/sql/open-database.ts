import type { Database } from "@duckdb/node-bindings";
import { duckdb } from "./duckdb.ts";

/** No extension is installed or loaded, and no file or address is opened. */
const SETTINGS = {
  autoinstall_known_extensions: "false",
  autoload_known_extensions: "false",
  allow_community_extensions: "false",
  temp_directory: "",
  enable_external_access: "false",
};
/** Else the machine's own zone and calendar would decide what day a timestamp is on. */
const SET_UP =
  "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'; SET lock_configuration = true";

export async function openDatabase(limits: Readonly<Record<string, string>>): Promise<Database> {
  const config = duckdb.create_config();
  for (const [name, value] of Object.entries({ ...limits, ...SETTINGS }))
    duckdb.set_config(config, name, value);
  const database = await duckdb.open(":memory:", config);
  const connection = await duckdb.connect(database);
  await duckdb.query(connection, SET_UP);
  duckdb.disconnect_sync(connection);
  return database;
}

import { UDF_SOURCES } from "./udf-sources.ts";

/** The modules of our Python package that Pyodide needs. Each URL is spelled out for bundlers to find. */
export const SOURCES: Readonly<Record<string, URL>> = {
  ...UDF_SOURCES,
  __init__: new URL("./dalsegno/__init__.py", import.meta.url),
  dataframes: new URL("./dalsegno/dataframes.py", import.meta.url),
  embedded: new URL("./dalsegno/embedded.py", import.meta.url),
  exact_rows: new URL("./dalsegno/exact_rows.py", import.meta.url),
  frame: new URL("./dalsegno/frame.py", import.meta.url),
  instants: new URL("./dalsegno/instants.py", import.meta.url),
  json_text: new URL("./dalsegno/json_text.py", import.meta.url),
  limited: new URL("./dalsegno/limited.py", import.meta.url),
  module_call: new URL("./dalsegno/module_call.py", import.meta.url),
  namespace: new URL("./dalsegno/namespace.py", import.meta.url),
  outputs: new URL("./dalsegno/outputs.py", import.meta.url),
  results: new URL("./dalsegno/results.py", import.meta.url),
  row: new URL("./dalsegno/row.py", import.meta.url),
  row_expression: new URL("./dalsegno/row_expression.py", import.meta.url),
  saved: new URL("./dalsegno/saved.py", import.meta.url),
  saved_arrays: new URL("./dalsegno/saved_arrays.py", import.meta.url),
  session: new URL("./dalsegno/session.py", import.meta.url),
  snippet: new URL("./dalsegno/snippet.py", import.meta.url),
  storable: new URL("./dalsegno/storable.py", import.meta.url),
  values: new URL("./dalsegno/values.py", import.meta.url),
  view: new URL("./dalsegno/view.py", import.meta.url),
};

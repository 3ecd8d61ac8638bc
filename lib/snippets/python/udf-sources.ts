/** The modules behind the `udf` operator. */
export const UDF_SOURCES = {
  pytexera: new URL("./dalsegno/pytexera.py", import.meta.url),
  udf: new URL("./dalsegno/udf.py", import.meta.url),
  udf_check: new URL("./dalsegno/udf_check.py", import.meta.url),
  udf_pickles: new URL("./dalsegno/udf_pickles.py", import.meta.url),
  udf_rows: new URL("./dalsegno/udf_rows.py", import.meta.url),
  udf_state: new URL("./dalsegno/udf_state.py", import.meta.url),
  udf_tables: new URL("./dalsegno/udf_tables.py", import.meta.url),
  udf_tuple: new URL("./dalsegno/udf_tuple.py", import.meta.url),
};

/** The modules behind the `udf` operator. */
export const UDF_SOURCES = {
  pytexera: new URL("./dalsegno/pytexera.py", import.meta.url),
  udf: new URL("./dalsegno/udf.py", import.meta.url),
  udf_rows: new URL("./dalsegno/udf_rows.py", import.meta.url),
};

/** Where Python snippets run. With none of these, on Pyodide with its standard library. */
export interface PythonOptions {
  /** A CPython with pandas and pyarrow, by path or by its name on PATH, to use instead of Pyodide. */
  readonly executable?: string | undefined;
  /** Packages for Pyodide to load, by name or by wheel file name. CPython only checks that it has them. */
  readonly packages?: readonly string[] | undefined;
  /** The folder that holds their wheels; in a browser, its URL. By default, Pyodide's own. */
  readonly wheels?: string | undefined;
  /** Whether an object that is no plain data is pickled, and unpickled, where it must be kept. */
  readonly pickle?: boolean | undefined;
  /** In a browser, the URL of the folder from which the files of the `pyodide` package are served. */
  readonly pyodideUrl?: string | undefined;
}

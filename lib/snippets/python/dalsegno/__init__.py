"""The Python half of the snippet hosts. The same source runs on Pyodide and on CPython."""

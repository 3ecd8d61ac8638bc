"""Prints, as JSON, what pyiceberg finds in each table folder that standard input lists."""

import json
import sys

from pyiceberg.table import StaticTable

request = json.load(sys.stdin)
found = {}
for name, location in request["tables"].items():
    table = StaticTable.from_metadata(location, request["properties"])
    rows = table.scan().to_arrow().to_pylist()
    found[name] = {
        "types": {field.name: str(field.field_type) for field in table.schema().fields},
        "rows": json.loads(
            json.dumps(rows, default=str).replace("NaN", '"NaN"').replace("Infinity", '"inf"')
        ),
        "snapshots": len(table.snapshots()),
        "counted": table.scan().count(),
    }
json.dump(found, sys.stdout)

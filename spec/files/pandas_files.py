"""Writes files as pandas and other Arrow libraries do, and prints what some of them hold."""

import json
import sys
from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import feather

folder = Path(sys.argv[1])
frequencies = ["Y", "Y-JUN", "Q", "Q-MAR", "M", "2M", "W", "W-WED", "D", "h", "min", "s", "ms", "us", "ns"]
moments = ["1969-11-30 23:59:58.012", "2026-02-03 04:05:00", None]
periods = pd.DataFrame({name: pd.PeriodIndex(moments, freq=name) for name in frequencies})
sales = pd.DataFrame({"sales": [5, 6, 7]})
frames = {
    "plain": sales,
    "years": sales.set_axis(pd.RangeIndex(2024, 2027, name="year")),
    "uneven": sales.set_axis(pd.Index([1, 2, 9], name="year")),
    "tail": sales[1:],
    "head": sales[:1],
    "months": sales.set_axis(pd.period_range("2026-01", periods=3, freq="M", name="month")),
    "periods": periods,
}
for name, frame in frames.items():
    frame.to_parquet(folder / f"{name}.parquet")
    feather.write_feather(frame, folder / f"{name}.feather")
feather.write_feather(periods[["M"]].astype("category"), folder / "categories.feather")
frames["years"].assign(shop=["a", "b", "a"]).to_parquet(folder / "shops", partition_cols=["shop"])
frames["years"].assign(shop=["a", "b", "a"]).to_parquet(folder / "kept", partition_cols=["shop"], index=True)
stale = pa.Table.from_pandas(frames["years"]).slice(1)
pq.write_table(stale, folder / "stale.parquet")
feather.write_feather(stale, folder / "stale.feather")

for name, year in [("near", 2026), ("far", 9999)]:
    days = pa.table({"at": [datetime(2026, 1, 1), datetime(year, 12, 31)]})
    pq.write_table(days, folder / f"int96-{name}.parquet", use_deprecated_int96_timestamps=True)

numbers = range(3000)
encodings = {"a": "DELTA_BINARY_PACKED", "b": "BYTE_STREAM_SPLIT", "c": "DELTA_BYTE_ARRAY", "d": "PLAIN"}
mixed = pa.table(
    {
        "a": [None if n % 5 == 0 else n for n in numbers],
        "b": [n / 2 for n in numbers],
        "c": [None if n % 3 == 0 else "x" * (n % 200) + str(n) for n in numbers],
        "d": [None if n % 7 == 0 else n % 2 == 0 for n in numbers],
    }
)
small = {"data_page_size": 512, "write_batch_size": 100}
pq.write_table(mixed, folder / "delta.parquet", use_dictionary=False, column_encoding=encodings, **small)
pq.write_table(mixed, folder / "overflow.parquet", dictionary_pagesize_limit=1000, **small)
pq.write_table(mixed, folder / "version2.parquet", data_page_version="2.0", **small)
repeats = pa.DictionaryArray.from_arrays([0] * 1000, ["x" * 40_000])
pq.write_table(pa.table({"text": repeats}), folder / "repeats.parquet")


def stream(name, column, **options):
    table = pa.table({"c": column})
    with pa.ipc.new_stream(folder / name, table.schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        writer.write_table(table)


union = pa.UnionArray.from_sparse(pa.array([0, 0], pa.int8()), [pa.array([1, 2])])
stream("legacy.arrow", [1, 2], use_legacy_format=True)
stream("union.arrow", union, metadata_version=pa.ipc.MetadataVersion.V4)
stream("runs.arrow", pa.RunEndEncodedArray.from_arrays([2], [1]))
stream("views.arrow", pa.array([{"a": [1]}], pa.struct([("a", pa.list_view(pa.int8()))])))
stream("decimal32.arrow", pa.array([Decimal("-1.5"), None, Decimal("2.5")], pa.decimal32(3, 1)))
stream("decimal64.arrow", pa.array([Decimal("-1.5"), None, Decimal("2.5")], pa.decimal64(3, 1)))

texts = [
    {name: None if value is pd.NaT else str(value) for name, value in row.items()}
    for row in periods.to_dict("records")
]
print(json.dumps({"periods": texts, "mixed": mixed.to_pylist()}))

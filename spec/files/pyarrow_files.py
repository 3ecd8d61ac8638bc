"""Writes files with pyarrow, and compares copies of them with the originals."""

import sys
from datetime import date
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

point = pa.struct([("__proto__", pa.string()), ("at", pa.list_(pa.timestamp("us")))])
kinds = pa.table(
    {
        "null": pa.nulls(3),
        "bool": [True, None, False],
        "int8": pa.array([-128, None, 127], pa.int8()),
        "uint32": pa.array([2**32 - 1, None, 0], pa.uint32()),
        "int64": [-(2**63), None, 2**53 + 1],
        "uint64": pa.array([2**64 - 1, None, 0], pa.uint64()),
        "float32": pa.array([0.1, None, float("inf")], pa.float32()),
        "float64": [-0.0, float("nan"), 0.0],
        "a.b": ["é😀", None, ""],
        "category": pa.array(["x", None, "x"]).dictionary_encode(),
        "large": pa.array(["\ufeffx", None, ""], pa.large_string()),
        "binary": [b"\xff\x00", None, b""],
        "fixed": pa.array([b"ab", None, b"cd"], pa.binary(2)),
        "narrow": pa.array([Decimal("-0.01"), None, Decimal("999.99")], pa.decimal128(5, 2)),
        "wide": pa.array(
            [Decimal("-1234567890123456789012345678.0123456789"), None, 0], pa.decimal128(38, 10)
        ),
        "wider": pa.array([10**60, None, -1], pa.decimal256(70, 0)),
        "date": [date(1, 1, 1), None, date(9999, 12, 31)],
        "time": pa.array([1, None, 86_399_999_999], pa.time64("us")),
        "duration": pa.array([-1, None, 5], pa.duration("ns")),
        "nanos": pa.array([-1, None, 2**62], pa.timestamp("ns")),
        "zoned": pa.array([1, None, -1], pa.timestamp("ms", "Europe/Oslo")),
        "lists": [[[1, None], [], None], None, []],
        "struct": pa.array([{"__proto__": "x", "at": [1, None]}, None, {}], point),
        "structs": pa.array([[None, {"at": []}], None, []], pa.list_(point)),
        "map": pa.array([[(1, "a"), (2, None)], None, []], pa.map_(pa.int64(), pa.string())),
    }
)
pairs = pa.table({"pair": pa.array([[1, 2], None], pa.list_(pa.int8(), 2))})
repeated = pa.concat_tables([kinds] * 40).combine_chunks()
long = pa.table({"n": range(70_000), "text": [None if n % 7 else str(n) for n in range(70_000)]})


def write(folder):
    for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
        pq.write_table(repeated, folder / f"{codec}.parquet", compression=codec, row_group_size=50)
    pq.write_table(
        repeated,
        folder / "v2.parquet",
        data_page_version="2.0",
        use_dictionary=False,
        store_decimal_as_integer=True,
    )
    pq.write_table(kinds.select(["nanos"]), folder / "int96.parquet", use_deprecated_int96_timestamps=True)
    pq.write_table(kinds.slice(0, 0), folder / "empty.parquet")
    pq.write_table(long, folder / "long.parquet", data_page_size=4096)
    files = [
        ("plain", repeated, None),
        ("lz4", repeated, "lz4"),
        ("zstd", repeated, "zstd"),
        ("long", long, "lz4"),
    ]
    for name, table, codec in [*files, ("empty", kinds.slice(0, 0), None)]:
        options = pa.ipc.IpcWriteOptions(compression=codec)
        with pa.ipc.new_file(folder / f"{name}.arrow", table.schema, options=options) as writer:
            writer.write_table(table)
    with pa.ipc.new_stream(folder / "stream.arrow", repeated.schema) as writer:
        writer.write_table(repeated, max_chunksize=7)
    with pa.ipc.new_file(folder / "pairs.arrow", pairs.schema) as writer:
        writer.write_table(pairs)
    print(*(path.name for path in folder.iterdir()), sep="\n")


def compare(folder):
    for path in (folder / "copies").iterdir():
        copy = pq.read_table(path) if path.suffix == ".parquet" else pa.ipc.open_file(path).read_all()
        copy.validate(full=True)
        special = {"long": long, "pairs": pairs, "int96": kinds.select(["nanos"]), "empty": kinds.slice(0, 0)}
        original = special.get(path.name.split(".")[0], repeated)
        assert copy.column_names == original.column_names, path.name
        for name in original.column_names:
            expected = original[name].cast(pa.string()) if name in ("category", "large") else original[name]
            if name in ("float64", "pair"):
                assert repr(copy[name].to_pylist()) == repr(expected.to_pylist()), path.name
            else:
                assert copy[name].equals(expected), (path.name, name, copy[name].type, copy[name][:3])
        print(path.name)


{"write": write, "compare": compare}[sys.argv[1]](Path(sys.argv[2]))

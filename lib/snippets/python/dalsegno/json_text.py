"""JSON without the set-up that `loads` and `dumps` repeat, which is most of what a small message costs."""

import json
from typing import Any

scan = vars(json.JSONDecoder())["scan_once"]
encoder = json.JSONEncoder(separators=(",", ":"), check_circular=False, allow_nan=False)
make_chunks = getattr(json.encoder, "c_make_encoder", None)
quote = json.encoder.encode_basestring_ascii
chunks = make_chunks and make_chunks(None, encoder.default, quote, None, ":", ",", False, False, False)


def parse_json(text: str) -> Any:
    return scan(text, 0)[0]


def write_json(value: object) -> str:
    return "".join(chunks(value, 0)) if chunks else encoder.encode(value)

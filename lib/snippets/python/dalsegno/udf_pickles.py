"""Objects in binary columns.

Unpickling runs code, and a data file can hold any bytes. So each pickle is signed with the run's key, and
bytes without that signature stay bytes.
"""

import hmac
import pickle
from typing import Any

from .values import UnkeptError, type_name

#: As in Texera. `pickle.loads` reads what follows, and ignores the signature at the end.
PREFIX = b"pickle    "
SIGNATURE_SIZE = 32


class Pickles:
    def __init__(self, key: bytes | None) -> None:
        self.key = key

    def dump(self, value: Any, column: str) -> bytes:
        cannot = f"the binary column {column!r} cannot hold this {type_name(value)}"
        if self.key is None:
            raise UnkeptError(f'{cannot}: to pickle it, the udf needs a random operator as "tables.key"')
        try:
            pickled = PREFIX + pickle.dumps(value)
        except Exception as error:
            raise UnkeptError(f"{cannot}: {error}") from None
        return pickled + hmac.digest(self.key, pickled, "sha256")

    def load(self, cell: Any) -> Any:
        if self.key is None or type(cell) is not bytes or not cell.startswith(PREFIX):
            return cell
        pickled, signature = cell[:-SIGNATURE_SIZE], cell[-SIGNATURE_SIZE:]
        if not hmac.compare_digest(signature, hmac.digest(self.key, pickled, "sha256")):
            return cell
        return pickle.loads(pickled[len(PREFIX) :])

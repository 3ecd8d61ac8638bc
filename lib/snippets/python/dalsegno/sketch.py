"""A text of a value's first parts, breadth first, and of the size of each that holds others."""

from collections import deque
from itertools import islice

MOST_VALUES = 1000


def sketch(value: object) -> str:
    queue = [value]
    texts = []
    for each in queue:
        if isinstance(each, dict | list | tuple | set | deque):
            texts.append(f"[{len(each)}")
            queue.extend(islice(each.values() if isinstance(each, dict) else each, MOST_VALUES - len(queue)))
        elif isinstance(each, str | int | float):
            texts.append(str(hash(each)))
        else:
            texts.append(type(each).__name__)
    return ",".join(texts)

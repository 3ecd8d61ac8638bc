"""The Python half of the snippet hosts. The same source runs on Pyodide and on CPython."""

from .quotas import quota
from .steps import StepError, current_call, step

__all__ = ["StepError", "current_call", "quota", "step"]

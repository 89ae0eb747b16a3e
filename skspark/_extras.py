"""Optional dependencies, imported on first use."""

import importlib
from typing import Any


def import_extra(module: str, extra: str, advice: str = "") -> Any:
    """Import ``module``, or say which of skspark's extras brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ImportError(
            f"This needs {error.name or module}. {advice}It comes with skspark's {extra!r} extra: "
            f'pip install "skspark[{extra}]"'
        ) from error

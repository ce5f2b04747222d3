"""What the driver knows of numpy, pandas and matplotlib. It is loaded only for code that imports a package."""

from __future__ import annotations

import sys
from typing import Any


def address_space() -> int:
    """How many bytes this process has mapped. A package maps far more than it uses."""
    try:
        with open("/proc/self/statm") as file:
            return int(file.read().split()[0]) * int(sys.modules["resource"].getpagesize())
    except OSError:
        return 1 << 30


def do_nothing(*arguments: object, **keywords: object) -> None:
    return None


def skip_rendering() -> None:
    """No picture is compared, and rendering one takes most of a call's time."""
    if figure := sys.modules.get("matplotlib.figure"):
        figure.Figure.savefig = figure.Figure.tight_layout = figure.Figure.show = do_nothing
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        vars(pyplot).update(show=do_nothing, pause=do_nothing, savefig=do_nothing)


def close_figures() -> None:
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


def is_a(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_picture(value: object) -> bool:
    return is_a(value, "matplotlib.artist", "Artist")


def is_array(value: object) -> bool:
    in_pandas = is_a(value, "pandas", "Index") or is_a(value, "pandas.api.extensions", "ExtensionArray")
    return in_pandas or is_a(value, "numpy", "ndarray")


def is_table(value: object) -> bool:
    return is_array(value) or is_a(value, "pandas", "Series") or is_a(value, "pandas", "DataFrame")


def cells(column: Any) -> list[Any]:
    """A missing cell is NaN, however the column's type marks it."""
    missing = column.isna().tolist()
    return [float("nan") if is_missing else cell for cell, is_missing in zip(column.tolist(), missing)]


def table(value: Any) -> tuple[str, tuple[Any, ...], list[Any]]:
    """Its kind, the labels of its columns, and its rows. A row of pandas begins with its own label."""
    if is_array(value):
        return "array", (), value.tolist()
    if is_a(value, "pandas", "Series"):
        return "Series", (), list(zip(value.index.tolist(), cells(value)))
    columns = [cells(column) for _, column in value.items()]
    return "DataFrame", tuple(value.columns.tolist()), list(zip(value.index.tolist(), *columns))

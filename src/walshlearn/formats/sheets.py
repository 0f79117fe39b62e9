"""CSV that a spreadsheet opens without running any of it."""

import csv
import io
from collections.abc import Iterable

from walshlearn.functions.text import printable
from walshlearn.sources.cells import cell_number


def as_csv(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(cell: object) -> object:
    """An apostrophe keeps text that looks like a formula as text."""
    if not isinstance(cell, str):
        return cell
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and all(
        cell_number(cell, mark) is None for mark in ".,"
    )
    return "'" * is_formula + printable(cell)

"""Finding the header of a grid among titles, empty rows and totals."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from walshlearn.errors import InputError
from walshlearn.functions.text import counted
from walshlearn.sources.cells import Column, cell_number

_MOST_HEADER_ROWS = 3
_SAMPLE_ROWS = 300
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|average|avg|mean|median|std|min|max|count):?", re.I)
_WORDS_FOR_BITS = {"yes", "no", "true", "false", "on", "off"}


def split_header(grid: list[Column]) -> tuple[list[Column], dict[str, list[str]], list[str]]:
    """The named columns of data, the header cells behind each name, and notes on what was set aside."""
    filled = np.zeros(len(grid[0].codes), np.int32)
    for column in grid:
        filled += column.rows_with([bool(str(cell).strip()) for cell in column.cells])
    rows = np.flatnonzero(filled)
    if len(rows) < 2:
        raise InputError("the table needs a header and at least one row of data")
    sample = [[_cell(column, row) for column in grid] for row in rows[:_SAMPLE_ROWS]]
    usual = np.median(filled[rows])
    start = next((i for i, row in enumerate(sample) if _may_be_header(row, usual)), 0)
    kinds = [_Kind(cells) for cells in zip(*sample[(start + len(sample) + 1) // 2 :])]
    occurrences = [Counter(cells) for cells in zip(*sample[start:])]
    stop = start
    while stop < min(start + _MOST_HEADER_ROWS, len(sample) - 1) and _is_header(
        sample[stop], kinds, occurrences, first=stop == start
    ):
        stop += 1
    header, body, notes = sample[start:stop], rows[stop:], []
    if not header:
        notes.append("The table has no header, so its columns are named by number.")
    elif (repeats := _copies(grid, rows[stop - 1])[body]).any():
        body = body[~repeats]
    end = len(body)
    while end > 1 and _is_footer([_cell(column, body[end - 1]) for column in grid], body[end - 1], grid, usual):
        end -= 1
    if end < len(body):
        notes.append(f"Left out {counted(len(body) - end, 'row')} of totals or remarks at the end.")
    columns = [column.take(body[:end]) for column in grid]
    if (
        len(header) == 1
        and not header[0][-1]
        and all(header[0][:-1])
        and _labels_rows(columns[0])
        and all(columns[-1].texts)
    ):
        header = [["", *header[0][:-1]]]  # R leaves out the header cell above its row names.
        notes.append("The header is one cell short, so the first column was taken as row names.")
    _refuse_overlong_rows(columns, header)
    return *_name(columns, header), notes


def _cell(column: Column, row: int) -> str:
    cell = column.cells[column.codes[row]]
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _may_be_header(row: list[str], usual: float) -> bool:
    """Titles and comments fill one cell, or few."""
    cells = [cell for cell in row if cell]
    return len(cells) >= 2 and 2 * len(cells) > usual and not cells[0].startswith("# ")


class _Kind:
    """What a column's data looks like, judged from rows that lie well below any header."""

    def __init__(self, cells: tuple[str, ...]) -> None:
        present = [cell for cell in cells if cell]
        self.is_numeric = 4 * sum(map(_is_value, present)) > 3 * len(present)
        self.repeats = bool(present) and 2 * len(set(present)) <= len(present)


def _is_value(cell: str) -> bool:
    return cell.lower() in _WORDS_FOR_BITS or any(cell_number(cell, mark) is not None for mark in ".,")


def _is_header(row: list[str], kinds: list[_Kind], occurrences: list[Counter], first: bool) -> bool:
    """A header's cells are foreign to their columns: words above numbers, or strangers among repeated levels."""
    words = [not _is_value(cell) for cell, kind in zip(row, kinds) if cell and kind.is_numeric]
    foreign = [
        (kind.is_numeric and not _is_value(cell))
        or ((kind.repeats and 20 * (counts[cell] - 1) < counts.total()) and (counts[cell] == 1 or not kind.is_numeric))
        for cell, kind, counts in zip(row, kinds, occurrences)
        if cell and (kind.is_numeric or kind.repeats)
    ]
    if first:
        return any(words) or 2 * sum(foreign) >= len(foreign)
    return bool(words) and all(words) and all(foreign) and not any(cell.lower() in ("na", "nan") for cell in row)


def _copies(grid: list[Column], row: int) -> np.ndarray:
    same = np.ones(len(grid[0].codes), bool)
    for column in grid:
        same &= column.codes == column.codes[row]
    return same


def _is_footer(cells: list[str], row: int, grid: list[Column], usual: float) -> bool:
    present = [(cell, column) for cell, column in zip(cells, grid) if cell]
    text, column = present[0]
    if _is_value(text) or np.count_nonzero(column.codes == column.codes[row]) > 1:
        return False
    return bool(_SUMMARY.fullmatch(text)) or (2 * len(present) <= usual and " " in text)


def _refuse_overlong_rows(columns: list[Column], header: list[list[str]]) -> None:
    """A number past the last named column, means that a separator stands inside a cell."""
    width = max((position + 1 for row in header for position, cell in enumerate(row) if cell), default=len(columns))
    for column in columns[width:]:
        rows = column.rows_with([isinstance(level, float) for level in column.levels])
        if rows.any() and column.places is not None:
            raise InputError(
                f"row {column.places[rows.argmax()]} has more cells than the header; "
                "quote any cell that holds the separator, such as a decimal comma"
            )


def _labels_rows(column: Column) -> bool:
    """Whether the column is a different text in each row, or counts the rows."""
    counts = column.is_numeric and (np.diff(np.array(column.levels, float)[column.codes]) == 1).all()
    return len(column.cells) == len(column.codes) and bool(counts or not column.is_numeric)


def _name(columns: list[Column], header: list[list[str]]) -> tuple[list[Column], dict[str, list[str]]]:
    named, parts_by_name = [], {}
    for position, column in enumerate(columns):
        parts = [" ".join(row[position].split()) for row in header if row[position].strip("-–[]()")]
        if not parts and not any(column.texts):
            continue
        if not parts and header and position == 0 and _labels_rows(column):
            parts = ["(row label)"]
        base = name = " ".join(dict.fromkeys(parts)) or f"column {position + 1}"
        while name in parts_by_name:
            name = f"{base} (column {position + 1})" if name == base else f"{name}'"
        parts_by_name[name] = parts
        named.append(replace(column, name=name))
    return named, parts_by_name

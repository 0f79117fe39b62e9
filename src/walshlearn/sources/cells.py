"""A table column as its distinct cells, and what a cell can be read as."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn, Self

import numpy as np

from walshlearn.errors import InputError
from walshlearn.functions.text import printable

_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "<na>"}
_TRUTHS = {"yes": 1.0, "true": 1.0, "on": 1.0, "no": 0.0, "false": 0.0, "off": 0.0}
_LETTER_TRUTHS = {"y": 1.0, "t": 1.0, "n": 0.0, "f": 0.0}

# A digit, with optional groups of three and a fraction, under each decimal mark.
_NUMBER = {
    mark: re.compile(rf"[-+]?(?:[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|\d*)(?:[{mark}]\d*)?(?:e[-+]?\d+)?", re.I)
    for mark, other in (".,", ",.")
}

_GENOTYPE = re.compile(r"(?:([a-z])\1)+", re.I)

Level = float | str | None


@dataclass(frozen=True, eq=False)
class Column:
    """Row r holds `cells[codes[r]]`, and every cell is used.

    `places` numbers the rows for messages. `decimal` is the mark to assume where a number reads both ways.
    """

    name: str
    cells: Sequence
    codes: np.ndarray
    places: np.ndarray | None = None
    decimal: str | None = None

    @classmethod
    def of(cls, name: str, values: Any) -> Self:
        import pandas as pd

        try:
            codes, cells = pd.factorize(np.asarray(values), use_na_sentinel=False)
        except (TypeError, ValueError):
            raise InputError(f"column {printable(name)} holds something other than numbers and text") from None
        return cls(name, cells.tolist(), codes.astype(np.min_scalar_type(len(cells))))

    def take(self, rows: Any) -> "Column":
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.cells)) > 0
        places = None if self.places is None else self.places[rows]
        if used.all():
            return replace(self, codes=codes, places=places)
        cells = [self.cells[i] for i in np.flatnonzero(used).tolist()]
        return replace(self, cells=cells, codes=(used.cumsum() - 1).astype(codes.dtype)[codes], places=places)

    @cached_property
    def texts(self) -> list[str | None]:
        """Each cell without surrounding spaces, or None if it is missing."""
        return [cell_text(cell) for cell in self.cells]

    @cached_property
    def levels(self) -> list[Level]:
        """Each cell as a number where it reads as one, else as text, or None if it is missing."""
        if all(type(cell) in (int, float, bool) for cell in self.cells):
            return [None if math.isnan(cell) else float(cell) for cell in self.cells]
        readings = [[cell_number(text, ".") for text in self.texts]]
        if self.decimal == "," or any(text and "," in text for text in self.texts):
            readings.append([cell_number(text, ",") for text in self.texts])
        readings.sort(key=lambda numbers: numbers.count(None))
        numbers = readings[0]
        if len(readings) == 2 and readings[1] != numbers and readings[1].count(None) == numbers.count(None):
            if self.decimal is None:
                unclear = [a != b for a, b in zip(*readings)]
                self.refuse(unclear, "where the comma may be a decimal mark or group thousands; set --decimal")
            numbers = readings[self.decimal == ","]
        # Each level takes its most common spelling.
        spellings: dict[Level, str | None] = {}
        for cell in np.argsort(-np.bincount(self.codes), kind="stable").tolist() if None in numbers else ():
            spellings.setdefault(level_key(self.texts[cell]), self.texts[cell])
        return [spellings[level_key(text)] if number is None else number for text, number in zip(self.texts, numbers)]

    @cached_property
    def truths(self) -> list[Level]:
        """`levels`, with words such as yes, TRUE and off read as 1 and 0."""
        words = {level.lower() for level in self.levels if isinstance(level, str)}
        # Single letters are often codes for categories, so they count only as the pair y/n or t/f.
        paired = words - _TRUTHS.keys() <= {"y", "n"} or words - _TRUTHS.keys() <= {"t", "f"}
        table = _TRUTHS | _LETTER_TRUTHS if paired else _TRUTHS
        return [table.get(level.lower(), level) if isinstance(level, str) else level for level in self.levels]

    @property
    def is_numeric(self) -> bool:
        return not any(isinstance(level, str) for level in self.levels)

    def rows_with(self, chosen: Sequence[bool]) -> np.ndarray:
        """Which rows hold one of the chosen cells."""
        return np.array(chosen, bool)[self.codes]

    def refuse(self, bad: Sequence[bool], why: str) -> NoReturn:
        """Raise an error that names the first row with a bad cell."""
        row = int(self.rows_with(bad).argmax())
        cell = printable(self.cells[self.codes[row]]).strip()
        found = f"holds {cell[:60]!r}" if cell else "is empty"
        place = row if self.places is None else self.places[row]
        raise InputError(f"column {printable(self.name)} {found} in row {place}, {why}")


def cell_text(cell: Any) -> str | None:
    if cell is None:
        return None
    text = str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip("\0").strip()
    return None if text.lower() in _MISSING else text


def cell_number(text: str | None, decimal: str) -> float | None:
    if text is None or "_" in text:
        return None
    try:
        if decimal == "." and "," not in text:
            return float(text)
    except ValueError:
        pass
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if not _NUMBER[decimal].fullmatch(text) or not re.match(r"[-+]?[.,]?\d", text):
        return None
    return float(re.sub(rf"[^-+\deE{decimal}]", "", text).replace(",", "."))


def level_key(level: Level) -> Level:
    """What all spellings of a level share. Short codes keep their case, since Aa and AA are different genotypes."""
    if not isinstance(level, str):
        return level
    text = unicodedata.normalize("NFKC", level)
    return (
        text.casefold().removesuffix(".") if re.search(r"[^\W\d_]{3}", text) and not _GENOTYPE.fullmatch(text) else text
    )


def level_text(level: Level) -> str:
    return "(empty)" if level is None else f"{level:.12g}" if isinstance(level, float) else level


def table_columns(table: Any, names: Sequence[str] | None = None) -> list[Column]:
    """The columns of a pandas or Polars frame, or of a matrix."""
    if hasattr(table, "iloc"):
        series = [column for _, column in table.items()]
    elif hasattr(table, "columns"):
        series = [table[name] for name in table.columns]
    else:
        series = list(table.T)
    if names is None:
        names = getattr(table, "columns", [f"x{i}" for i in range(len(series))])
    if len(names) != len(series):
        raise InputError(f"there are {len(names)} names for {len(series)} columns")
    return [Column.of(str(name), values) for name, values in zip(names, series)]

"""Deciding what each column of a table means."""

import re
from collections.abc import Collection

import numpy as np

from walshlearn.errors import InputError
from walshlearn.functions.text import listing, printable
from walshlearn.sources.cells import Column, Level
from walshlearn.sources.codes import (
    BitString,
    Code,
    Flag,
    Mutations,
    OneHot,
    Thresholds,
    bit_string,
    is_category,
    mutation_list,
)

MOST_NUMERIC_LEVELS = 12
MOST_TEXT_LEVELS = 32
MOST_NAMED_LEVELS = 1000
_CUTS = 9

CONTINUOUS = "continuous; name it as an input to cut it at thresholds"


def choose_codes(columns: list[Column], named: bool, padded: Collection[str] = ()) -> tuple[list[Code], dict[str, str]]:
    """A code for each column that is an input, and the reason for each that is not.

    Columns that the user `named` are used whenever they vary. Those in `padded` are bit strings that may
    have lost their leading zeros.
    """
    meanings = {column.name: meaning(column, named, column.name in padded) for column in columns}
    codes = {name: code for name, code in meanings.items() if not isinstance(code, str)}
    by_name = {column.name: column for column in columns}
    unused = _repeats(codes, by_name)
    for name, code in codes.items():
        if isinstance(code, BitString) and code.padded and name not in padded and name not in unused:
            short = [len(bit_string(text) or "") < code.length for text in by_name[name].texts]
            by_name[name].refuse(
                short,
                f"but other rows have {code.length} bits, so leading zeros look stripped; if so, pass "
                f"--bit-strings {printable(name)} (in Python, bit_strings=[...]) to put them back",
            )
    if not named:
        unused |= _annotations({name: code for name, code in codes.items() if name not in unused}, by_name)
    meanings |= unused
    return (
        [code for code in meanings.values() if not isinstance(code, str)],
        {name: reason for name, reason in meanings.items() if isinstance(reason, str)},
    )


def meaning(column: Column, named: bool = False, padded: bool = False) -> Code | str:
    """The column's code, or the reason why it is no input."""
    if code := _bit_string(column, padded) or _flag(column) or _mutations(column):
        return code
    levels = sorted(set(column.levels), key=_level_order)
    if len(levels) == 1:
        return "empty" if levels[0] is None else "the same in every row"
    if len(levels) == 2:
        return Flag(column.name, levels[0], levels[1])
    categories = all(level is None or is_category(level) for level in levels)
    most = MOST_NUMERIC_LEVELS if column.is_numeric else MOST_TEXT_LEVELS
    # Fractions are settings only if they are round; long ones were measured, and may give the target away.
    settings = all(
        not isinstance(level, float) or level.is_integer() or float(f"{level:.3g}") == level for level in levels
    )
    if settings and len(levels) <= most and len(levels) * (2 if categories else 4) <= len(column.codes):
        return OneHot(column.name, tuple(levels))
    if not named:
        return CONTINUOUS if _is_measurement(column) else "an identifier or free text"
    if _is_measurement(column) or column.is_numeric:
        return _thresholds(column)
    if len(levels) > MOST_NAMED_LEVELS:
        raise InputError(
            f"column {printable(column.name)} has {len(levels):,} texts; an input may have {MOST_NAMED_LEVELS:,}"
        )
    return OneHot(column.name, tuple(levels))


def _level_order(level: Level) -> tuple:
    return level is not None, isinstance(level, str), level


def _flag(column: Column) -> Flag | str | None:
    """A column of bits. One that is spoiled by a few other cells is an error, not a set of categories."""
    truths = set(column.truths)
    if len(truths) > 4 + len(column.codes) // 10 or truths == {None}:
        return None
    flag = Flag(column.name, 1.0, -1.0) if -1 in truths and 0 not in truths else Flag(column.name, 0.0, 1.0)
    strays = truths - {flag.off, flag.on}
    if not strays:
        return flag if len(truths) == 2 else "the same in every row"
    n_stray = column.rows_with([level in strays for level in column.truths]).sum()
    gaps = strays == {None}
    fractions = all(level is None or not is_category(level) for level in strays) and 5 * n_stray <= len(column.codes)
    typo = n_stray == 1 and len(column.codes) >= 20 and any(isinstance(level, str) for level in strays)
    if gaps or ((fractions or typo) and len(truths - strays) == 2):
        flag.encode(column, lenient=False)
    return None


def _bit_string(column: Column, padded: bool) -> BitString | None:
    lengths, leading_zero, gaps = set(), False, False
    for text in column.texts:
        string = bit_string(text)
        if string is None and text is not None and not padded:
            return None
        gaps |= string is None
        if string:
            lengths.add(len(string))
            leading_zero |= len(string) > 1 and string[0] == "0"
    longest = max(lengths, default=0)
    # A few settings such as 1, 10 and 100 are levels, not bits.
    settings = not leading_zero and all(text is None or re.fullmatch("0|10*", text) for text in column.texts)
    if not padded and (longest < 2 or len(column.texts) - gaps < 2 or (settings and len(column.texts) <= 5)):
        return None
    return BitString(column.name, max(longest, 1), padded or len(lengths) > 1)


def _mutations(column: Column) -> Mutations | None:
    found: set[str] = set()
    combined = False
    for text in column.texts:
        if (mutations := mutation_list(text)) is None:
            return None
        found.update(mutations)
        combined |= len(mutations) != 1
    if not found or not combined:
        return None
    in_order = sorted(found, key=lambda mutation: (int(re.sub(r"\D", "", mutation)), mutation))
    return Mutations(column.name, tuple(in_order))


def _is_measurement(column: Column) -> bool:
    """Mostly numbers, and not a count of the rows."""
    numbers = np.array([level for level in column.levels if isinstance(level, float)])
    if 2 * len(numbers) <= len(column.levels):
        return False
    steps = np.diff(numbers[column.codes]) if len(numbers) == len(column.codes) else np.zeros(1)
    return not (steps == 1).all()


def _thresholds(column: Column) -> Thresholds:
    """Cuts at evenly spaced quantiles, each the shortest decimal between two neighbouring values."""
    Thresholds(column.name, ()).encode(column, lenient=False)
    values = np.array(column.levels, float)[column.codes]
    distinct = np.unique(values)
    below = distinct[:-1]
    if len(below) > _CUTS:
        below = np.unique(np.quantile(values, np.arange(1, _CUTS + 1) / (_CUTS + 1), method="inverted_cdf"))
        below = np.unique(np.minimum(below, distinct[-2]))
    cuts = []
    for low, high in zip(below, distinct[distinct.searchsorted(below) + 1]):
        shortened = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(1, 18))
        cuts.append(next((cut for cut in shortened if low < cut < high), float(low)))
    return Thresholds(column.name, tuple(cuts))


def _repeats(codes: dict[str, Code], columns: dict[str, Column]) -> dict[str, str]:
    """Bit strings and mutation lists whose every varying bit is also held by other columns."""

    def patterns(name: str) -> set[bytes]:
        bits = codes[name].encode(columns[name], lenient=False)[columns[name].codes]
        return {np.packbits(line ^ line[0]).tobytes() for line in bits.T if line.any() and not line.all()}

    packed = [name for kind in (Mutations, BitString) for name, code in codes.items() if isinstance(code, kind)]
    holders = {p: name for name, code in codes.items() if packed and isinstance(code, Flag) for p in patterns(name)}
    repeats = {}
    for name in packed:
        if (own := patterns(name)) <= holders.keys():
            sources = {holders[pattern] for pattern in own}
            repeats[name] = f"the same bits as {listing([other for other in codes if other in sources], 3)}"
        else:
            holders |= dict.fromkeys(own, name)
    return repeats


def _annotations(codes: dict[str, Code], columns: dict[str, Column]) -> dict[str, str]:
    """Where one column lists nearly every genotype once, the others describe rows rather than set them."""
    for name, code in codes.items():
        rows = len(columns[name].codes)
        packed = isinstance(code, BitString | Mutations) and len(columns[name].cells) == rows >= 32
        if packed and 10 * rows >= 9 << len(code.names):
            reason = f"fixed by {printable(name)}, which lists each combination once; name it as an input to use it"
            return {other: reason for other in codes if other != name}
    return {}

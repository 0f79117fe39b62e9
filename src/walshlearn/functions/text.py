"""Users' names as safe, readable text."""

from collections.abc import Sequence


def printable(text: object) -> str:
    """The text with control characters spelled out, so that it cannot steer a terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))


def input_name(index: int, names: Sequence[str] | None) -> str:
    return printable(names[index]) if names else f"x{index}"


def listing(items: Sequence[object], most: int = 8) -> str:
    """A comma-separated list, cut short after `most` items."""
    shown = ", ".join(printable(item) for item in items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"

"""The black box that the command line names."""

import importlib
import operator
import sys
import traceback
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from walshlearn.errors import InputError, OracleError, WalshlearnError
from walshlearn.functions.text import printable
from walshlearn.sources.command import Command
from walshlearn.sources.oracle import Oracle


def open_box(options: Namespace) -> Oracle:
    box = (
        _import(options.box)
        if options.command is None
        else Command(options.command, options.timeout, options.separator)
    )
    names = options.names or getattr(box, "names", None)
    n = (
        options.n
        if options.n is not None
        else len(names)
        if names
        else getattr(box, "n", getattr(box, "n_players", None))
    )
    if n is None:
        raise InputError("give the number of inputs with -n")

    def guarded(X: np.ndarray) -> Any:
        with _users_code("the box", OracleError):
            return box(X.view(bool) if hasattr(box, "n_players") else X)

    return Oracle(guarded, n, names=names, batch_size=options.batch_size)


def _import(reference: str) -> Callable:
    """`module:function`, where the module is importable from here, or is the path of a .py file."""
    module, _, attribute = reference.rpartition(":")
    if not module or not attribute:
        raise InputError(f"name the box as MODULE:FUNCTION, not {printable(reference)}")
    folder = Path()
    if module.endswith(".py"):
        folder, module = Path(module).parent, Path(module).stem
    sys.path.insert(0, str(folder.resolve()))
    with _users_code(f"loading {printable(reference)}", InputError):
        function = operator.attrgetter(attribute)(importlib.import_module(module))
    if not callable(function):
        raise InputError(f"{printable(reference)} is not a function")
    return function


@contextmanager
def _users_code(what: str, kind: type[WalshlearnError]) -> Iterator[None]:
    """Turn a failure in the user's code into one message that says where it happened."""
    try:
        yield
    except WalshlearnError:
        raise
    except (Exception, SystemExit) as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        ours = last.filename == __file__ or "importlib" in last.filename
        place = "" if ours else f" ({Path(last.filename).name}, line {last.lineno})"
        raise kind(f"{what} raised {type(error).__name__}: {printable(error)}{place}") from error

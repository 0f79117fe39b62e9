"""What each command does with its parsed arguments."""

import json
import sys
from argparse import Namespace
from contextlib import redirect_stdout

from walshlearn.cli.boxes import open_box
from walshlearn.model.arguments import Source
from walshlearn.model.learn import learn
from walshlearn.model.model import Model


def fit(options: Namespace) -> None:
    from walshlearn.formats.tables import read_table

    examples = read_table(
        options.table,
        options.target,
        inputs=options.inputs,
        ignore=options.ignore,
        weight=options.weight,
        bit_strings=options.bit_strings,
        sheet=options.sheet,
        decimal=options.decimal,
    )
    _present(_learn(examples, options), options)


def query(options: Namespace) -> None:
    with redirect_stdout(sys.stderr):  # Whatever the box prints must not mix with the result.
        model = _learn(open_box(options), options)
    _present(model, options)


def _learn(source: Source, options: Namespace) -> Model:
    return learn(
        source,
        budget=getattr(options, "budget", None),
        epsilon=options.epsilon,
        model_class=options.model_class,
        max_degree=options.max_degree,
        max_terms=options.max_terms,
        random_state=options.seed,
        n_jobs=options.jobs,
    )


def _present(model: Model, options: Namespace) -> None:
    print(json.dumps(model.to_dict()) if options.json else model)

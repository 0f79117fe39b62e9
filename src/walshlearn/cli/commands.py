"""What each command does with its parsed arguments."""

import json
import sys
from argparse import Namespace
from contextlib import redirect_stdout

import numpy as np

from walshlearn.cli.boxes import open_box
from walshlearn.formats.sheets import as_csv
from walshlearn.model.arguments import Source
from walshlearn.model.learn import learn
from walshlearn.model.model import Model, load
from walshlearn.runtime.files import write_atomically
from walshlearn.sources.cells import cell_text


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


def predict(options: Namespace) -> None:
    from walshlearn.formats.tables import Table

    model = load(options.model)
    needed = [code.column for code in model.encoding.codes] or model.names
    columns = list(Table(options.table, options.sheet, options.decimal, needed).columns.values())
    predictions = model.target.decode(model.fit(model.encoding.apply_to_columns(columns)))
    cells = [np.array([cell_text(cell) or "" for cell in column.cells], object)[column.codes] for column in columns]
    text = as_csv([[*(column.name for column in columns), "prediction"], *zip(*cells, predictions.tolist())])
    if options.output:
        write_atomically(options.output, text)
    else:
        sys.stdout.write(text)


def show(options: Namespace) -> None:
    model = load(options.model)
    if options.html:
        from walshlearn.cli.page import as_page

        write_atomically(options.html, as_page(model))
    else:
        _present(model, options)


def export(options: Namespace) -> None:
    load(options.model).export(options.file)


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
    try:
        if getattr(options, "output", None):
            model.save(options.output)
    finally:  # A result that could not be saved is still shown.
        print(json.dumps(model.to_dict()) if options.json else model)

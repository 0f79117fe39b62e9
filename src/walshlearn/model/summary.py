"""A model as plain text for a person, and as plain data for a program."""

import textwrap
from collections import defaultdict
from typing import Any

import numpy as np

from walshlearn.functions.spectrum import Spectrum
from walshlearn.functions.text import counted, input_name, listing, printable
from walshlearn.learners.fit import Fit
from walshlearn.model.report import Report
from walshlearn.sources.encoding import Encoding
from walshlearn.sources.target import Target

_WIDTH = 100
_MOST_INPUTS, _MOST_TERMS = 12, 15


def summarise(fit: Fit, spectrum: Spectrum, encoding: Encoding, target: Target, report: Report) -> str:
    sections = [
        _headline(fit, encoding, target, report),
        _rule(fit),
        _inputs(spectrum),
        _terms(fit, spectrum, encoding),
        _columns(encoding),
        [line for note in report.notes for line in _wrap(printable(note), "- ")],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)


def as_record(
    fit: Fit, spectrum: Spectrum, encoding: Encoding, target: Target, report: Report
) -> dict[str, Any]:
    names = encoding.names or [f"x{i}" for i in range(encoding.n)]
    terms: list[dict[str, Any]] = [
        {"inputs": [names[i] for i in inputs], "coefficient": value}
        for inputs, value in spectrum.to_dict().items()
    ]
    for term, error in zip(terms, [] if fit.standard_errors is None else fit.standard_errors.tolist()):
        term["standard_error"] = error
    return {
        "status": report.status,
        "error": report.error,
        "error_interval": report.error_interval,
        "check": report.check,
        "method": report.method,
        "rows": report.n_rows,
        "queries": report.n_queries,
        "target": target.name,
        "labels": None if target.labels is None else target.labels.tolist(),
        "inputs": list(names),
        "relevant_inputs": [names[i] for i in fit.hypothesis.variables],
        "unused_columns": encoding.unused,
        "rule": None if isinstance(fit.hypothesis, Spectrum) else fit.hypothesis.rule(),
        "weight_left_out": spectrum.weight_left_out,
        "link": fit.link and {"kind": type(fit.link).__name__.lower(), **vars(fit.link)},
        "terms": sorted(terms, key=lambda term: -abs(term["coefficient"])),
        "notes": list(report.notes),
    }


def percent(share: float) -> str:
    return "0%" if share < 1e-12 else f"{100 * share:.3g}%" if share < 9.99 else f"{100 * share:,.0f}%"


def _wrap(text: str, label: str) -> list[str]:
    return textwrap.wrap(
        text, _WIDTH, initial_indent=label, subsequent_indent=" " * len(label), break_on_hyphens=False
    )


def _headline(fit: Fit, encoding: Encoding, target: Target, report: Report) -> list[str]:
    source = (
        counted(report.n_queries, "query", "queries") if report.n_queries else counted(report.n_rows, "row")
    )
    measure = "of variance unexplained" if target.labels is None else "of labels wrong"
    error = f"{percent(report.error)} {measure}"
    if report.status != "exact":
        error += " (95% interval {} to {})".format(*map(percent, report.error_interval))
    used = f"{len(fit.hypothesis.variables):,} of {counted(encoding.n, 'input')}"
    lines = [
        *_wrap(f"{printable(target.name or 'y')}, from {source}", "Target   "),
        *_wrap(f"{fit.hypothesis.description} on {used}, by {report.method}", "Model    "),
        *_wrap(report.status, "Status   "),
        *_wrap(error, "Error    "),
        *_wrap(report.check, "Check    "),
    ]
    if fit.link is not None:
        lines += _wrap(f"the prediction is {fit.link}", "Link     ")
    if target.labels is not None and target.labels.dtype.kind == "U":
        lines += _wrap("{} is -1 and {} is +1".format(*map(printable, target.labels)), "Labels   ")
    return lines


def _table(header: list[str], rows: list[list[str]]) -> list[str]:
    """Numbers are set to the right. The last column, which holds names, is never cut."""
    widths = [max(map(len, cells)) for cells in zip(header, *rows)]
    return [
        "  " + "  ".join([*map(str.rjust, row[:-1], widths), row[-1]]).rstrip() for row in (header, *rows)
    ]


def _rule(fit: Fit) -> list[str]:
    if isinstance(fit.hypothesis, Spectrum):
        return []
    return ["Rule", *(line for part in fit.hypothesis.rule() for line in _wrap(part, "  "))]


def _inputs(spectrum: Spectrum) -> list[str]:
    shares = Spectrum.from_arrays(spectrum.sets, np.sqrt(spectrum.variance_shares()), spectrum.n).influences()
    ranking = np.argsort(-shares.round(12), kind="stable")[: np.count_nonzero(shares)]
    rows = [
        [
            f"{shares[i]:.1%}",
            ("#" * round(20 * shares[i] / shares.max())).ljust(20),
            input_name(i, spectrum.names),
        ]
        for i in ranking[:_MOST_INPUTS]
    ]
    more = [f"  and {len(ranking) - len(rows):,} more"] * (len(ranking) > len(rows))
    title = "Inputs that matter (share of the model's variance that involves each)"
    return [title, *_table(["", "", ""], rows)[1:], *more] if rows else []


def _terms(fit: Fit, spectrum: Spectrum, encoding: Encoding) -> list[str]:
    shares, degrees, errors = spectrum.variance_shares(), spectrum.degrees, fit.standard_errors
    ranking = np.lexsort((degrees, -shares.round(12), degrees > 0))
    shown, hidden = ranking[:_MOST_TERMS], ranking[_MOST_TERMS:]
    with_errors = errors is not None and bool(errors.any())
    rows = [
        [
            f"{spectrum.coefficients[term]:+.4g}",
            *([f"{errors[term]:.2g}"] if errors is not None and with_errors else []),
            f"{shares[term]:.1%}" if inputs else "",
            " * ".join(input_name(i, encoding.names) for i in inputs) or "(constant)",
        ]
        for term, inputs in zip(shown, spectrum.select(shown))
    ]
    more = [f"  and {len(hidden):,} more, with {shares[hidden].sum():.1%} of the variance"] * (
        len(hidden) > 0
    )
    header = ["coefficient", *["std. error"] * with_errors, "variance", "term"]
    title = "Main terms (an input counts as +1 when off and as -1 when on)"
    if spectrum.weight_left_out:
        more.append(f"  estimated; the terms not listed have a weight of {spectrum.weight_left_out:.3g}")
    return [title, *_table(header, rows), *more] if rows else ["The model is the constant 0."]


def _columns(encoding: Encoding) -> list[str]:
    used = [
        code.column if len(code.names) == 1 else f"{code.column} ({counted(len(code.names), 'input')})"
        for code in encoding.codes
    ]
    by_reason = defaultdict(list)
    for column, reason in encoding.unused.items():
        by_reason[reason].append(column)
    lines = _wrap(listing(used, 40), "Columns  ")
    for reason, columns in by_reason.items():
        lines += _wrap(f"{listing(columns, 20)}: {reason}", "Not used ")
    return lines

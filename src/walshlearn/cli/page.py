"""A model as one self-contained web page."""

import base64
import io
import warnings
from collections.abc import Callable
from html import escape

from walshlearn import plots
from walshlearn.functions.text import printable
from walshlearn.model.parts import Parts
from walshlearn.model.summary import as_html

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; background: white; max-width: 70rem; margin: 2rem auto;
  padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.6rem } div > p:first-child { font-size: 1.15rem }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
td, th { padding: .15rem 1.2rem .15rem 0; text-align: left; vertical-align: top; border-bottom: 1px solid #e3e7ec }
td:not(:last-child), th { white-space: nowrap; color: #556070 }
pre { background: #f4f6f8; padding: 1rem; white-space: pre-wrap; max-height: 32rem; overflow: auto }
section { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(28rem, 100%), 1fr));
  gap: 1.5rem; margin: 2rem 0 }
img { width: 100%; max-width: 42rem }
"""


def as_page(model: Parts) -> str:
    pictures: dict[str, Callable] = {}
    if model.spectrum.degree:
        pictures |= {"Largest terms": plots.top_terms, "Inputs that matter": plots.influences}
        pictures["Variance by size of interaction"] = plots.weight_by_degree
    if model.spectrum.degree > 1:
        pictures["Who interacts with whom"] = plots.interaction_graph
    if model.report.agreement:
        pictures["Predicted against observed"] = plots.predicted_against_observed
    if len(model.report.history) > 1:
        pictures["Error against queries"] = plots.error_against_queries
    images = "".join(f'<img alt="{title}" src="{_drawn(draw, model)}">' for title, draw in pictures.items())
    title = escape(f"A model of {printable(model.target.name or 'y')}")
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1>"
        f"{as_html(model, f'<section>{images}</section>', most=60)}</html>\n"
    )


def _drawn(draw: Callable, model: Parts) -> str:
    """A data address. The text stays text, so the browser's fonts cover any alphabet."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    picture = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "walshlearn"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((6.4, 4.2), layout="constrained")
        draw(model, ax=figure.subplots())
        figure.savefig(picture, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    return f"data:image/svg+xml;base64,{base64.b64encode(picture.getvalue()).decode()}"

"""Functions as Graphviz diagrams."""

from collections.abc import Iterator
from itertools import count

from walshlearn.functions.circuit import Circuit
from walshlearn.functions.dnf import DNF
from walshlearn.functions.spectrum import Spectrum
from walshlearn.functions.text import input_name
from walshlearn.functions.tree import DecisionTree, Node, Split

MOST_TERMS = 60


def as_dot(function: Spectrum | DecisionTree | DNF | Circuit) -> str:
    if isinstance(function, DNF):
        gates = [
            *(("and", term) for term in function.terms),
            ("or", {function.n + k: 1 for k in range(function.n_terms)}),
        ]
        function = Circuit(gates, function.n, function.levels, function.names)  # type: ignore[arg-type]
    lines = (
        _tree(function)
        if isinstance(function, DecisionTree)
        else _circuit(function)
        if isinstance(function, Circuit)
        else _terms(function)
    )
    return "\n  ".join(["digraph model {", "node [fontname=Helvetica]; edge [fontname=Helvetica];", *lines]) + "\n}\n"


def _label(text: str, **style: str) -> str:
    """Graphviz gives meaning to backslashes, quotes and entities."""
    quoted = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'[label="{quoted}"{"".join(f", {key}={value}" for key, value in style.items())}];'


def _tree(tree: DecisionTree) -> Iterator[str]:
    numbers = count(1)
    stack: list[tuple[int, Node]] = [(0, tree.root)]
    while stack:
        number, node = stack.pop()
        if not isinstance(node, Split):
            yield f"n{number} {_label(tree.value_text(node), shape='box')}"
            continue
        yield f"n{number} {_label(' XOR '.join(input_name(i, tree.names) for i in node.test))}"
        for answer, child in (("no", node.off), ("yes", node.on)):
            stack.append((next(numbers), child))
            yield f"n{number} -> n{stack[-1][0]} {_label(answer)}"


def _circuit(circuit: Circuit) -> Iterator[str]:
    yield "rankdir=LR;"
    yield from (f"n{i} {_label(input_name(i, circuit.names))}" for i in circuit.variables)
    for wire, gate in enumerate(circuit.gates, circuit.n):
        yield f"n{wire} {_label(gate.kind.upper(), shape='box')}"
        for source, bit in gate.literals:
            yield f"n{source} -> n{wire} {'' if bit else _label('not', style='dashed')}"
    off, on = map(circuit.value_text, circuit.levels)
    yield f"out {_label(f'{on} if true, else {off}', shape='plain')}"
    yield f"n{circuit.n + circuit.n_gates - 1} -> out;"


def _terms(spectrum: Spectrum) -> Iterator[str]:
    """Each of the largest terms is a box, joined to its inputs."""
    terms = spectrum.select(spectrum.degrees > 0)
    shown = terms.top(MOST_TERMS)
    yield f"rankdir=LR; graph {_label(f'The {len(shown)} largest of {len(terms):,} terms')}"
    yield from (f"n{i} {_label(input_name(i, spectrum.names))}" for i in shown.variables)
    for k, (inputs, coefficient) in enumerate(shown.to_dict().items()):
        yield f"t{k} {_label(f'{coefficient:+.3g}', shape='box')}"
        yield from (f"n{i} -> t{k};" for i in inputs)

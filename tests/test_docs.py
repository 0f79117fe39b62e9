"""The manual's shell examples and cross-references. Its Python examples run as doctests."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

import walshlearn as wl
from walshlearn.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```console" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_shell_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    for block in re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.S):
        for command, expected in re.findall(r"^\$ walshlearn (.*)\n((?:[^$\n].*\n)*)", block, re.M):
            assert main(shlex.split(command)) == 0
            printed = capsys.readouterr().out
            assert doctest.OutputChecker().check_output(expected.replace("...\n", "..."), printed, doctest.ELLIPSIS), (
                printed
            )


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\(([^)#]+)(?:#([^)]+))?\)", page.read_text("utf-8")):
            assert (page.parent / path).exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", (page.parent / path).read_text("utf-8"), re.M)
                assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_table_of_results_names_real_tests_and_bounds():
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    rows = [
        line.split(" | ") for line in (ROOT / "docs/theory.md").read_text("utf-8").splitlines() if line.startswith("| ")
    ]
    assert len(rows) > 15
    for row in rows[1:]:
        assert all(f"def {name}(" in sources for name in re.findall(r"`(test_\w+)`", row[-1]))
        assert all(hasattr(wl.bounds, name) for name in re.findall(r"^`(\w+)`$", row[2]) if len(row) == 4)

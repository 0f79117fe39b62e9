import gzip
import io
import sys

import numpy as np
import pandas as pd
import pytest

import walshlearn as wl

HEADER = ["a", "größe b", "c", "y"]
ROWS = [[i & 1, i >> 1 & 1, ["red", "green", "blue"][i % 3], round(1.25 + 0.37 * i, 2)] for i in range(24)]


def text(rows=ROWS, header=HEADER, separator=",", end="\n"):
    return "".join(separator.join(map(str, row)) + end for row in [header, *rows])


@pytest.fixture
def read(tmp_path):
    def read(content, *args, name="table.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return wl.read_table(tmp_path / name, *args, **options)

    return read


def contents(examples):
    return examples.names, examples.points.unpack().tolist(), examples.values.tolist()


def saved(method, **options):
    file = io.BytesIO()
    getattr(pd.DataFrame(ROWS, columns=HEADER), method)(file, **options)
    return file.getvalue()


WORDS = [["no", "OFF", "False"], ["yes", "TRUE", "on"]]
VARIANTS = {
    "semicolons": text(separator=";"),
    "tabs": text(separator="\t"),
    "spaces after commas": text(separator=", "),
    "decimal commas": text(separator=";").replace(".", ","),
    "quoted decimal commas": text([[*row[:3], f'"{row[3]}"'.replace(".", ",")] for row in ROWS]),
    "title": "Results, second run\n\n" + text(),
    "padded title": "Results,,,\n,,,\n" + text(),
    "comments": "# made by a robot, on Monday, at noon\n" + text(),
    "empty rows": text().replace("\n", "\n\n") + ",,,\n",
    "empty columns": text([["", *row, ""] for row in ROWS], ["", *HEADER, ""]),
    "CR": text(end="\r"),
    "CRLF": text(end="\r\n"),
    "byte-order mark": text().encode("utf-8-sig"),
    "UTF-16": text(separator="\t", end="\r\n").encode("utf-16"),
    "Windows-1252": text().encode("cp1252"),
    "words": text([[WORDS[row[0]][i % 3], *row[1:]] for i, row in enumerate(ROWS)]),
    "spellings of a level": text().replace("red", "Red", 1).replace("green", "ｇｒｅｅｎ.", 1),
    "units": text([["-", "-", "-", "-"], *ROWS]),
    "floats for bits": text([[float(row[0]), *row[1:]] for row in ROWS]),
    "totals": text() + "Total,12,,132.12\n",
    "two files joined": text(ROWS[:12]) + text(ROWS[12:]),
    "gzip": gzip.compress(text().encode()),
    "an index": saved("to_csv"),
    "parquet": saved("to_parquet"),
    "xlsx": saved("to_excel", index=False, startrow=2, startcol=1),
}


def test_the_clean_file(read):
    names, points, values = contents(read(text()))
    assert names == ("a", "größe b", "c=blue", "c=green", "c=red")
    assert points[:3] == [[0, 0, 0, 0, 1], [1, 0, 0, 1, 0], [0, 1, 1, 0, 0]]
    assert values == [row[3] for row in ROWS]


@pytest.mark.parametrize("variant", VARIANTS)
def test_files_as_people_save_them(read, variant):
    assert contents(read(VARIANTS[variant])) == contents(read(text()))


def test_genotypes_keep_their_case(read):
    rows = [[["AAbb", "Aabb", "aabb"][i % 3], i / 3] for i in range(12)]
    assert len(read(text(rows, ["genotype", "y"])).names) == 3


def test_a_measurement_that_recurs_is_no_input(read):
    rows = [[*row, [0, 0.077490086, 0.160151][i % 3], [0.1, 0.25, 5][i % 3]] for i, row in enumerate(ROWS)]
    examples = read(text(rows, [*HEADER, "variance", "dose"]), "y")
    assert (list(examples.encoding.unused), examples.names[-1]) == (["variance"], "dose=5")


def test_standard_input(read, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text().encode())))
    assert contents(wl.read_table("-")) == contents(read(text()))


@pytest.mark.parametrize("width", [4, 70])
@pytest.mark.parametrize("quote", ["{}", "'{}'", '"{}"'])
def test_bit_strings_are_bits(read, rng, width, quote):
    X = rng.integers(0, 2, (12, width))
    rows = [[quote.format("".join(map(str, row))), i / 3] for i, row in enumerate(X)]
    assert read(text(rows, ["bits", "y"]), "y").points.unpack().tolist() == X.tolist()


def test_stripped_zeros_are_reported_and_can_be_restored(read):
    content = text([[f"{i:b}", i / 3] for i in range(16)], ["bits", "y"])
    with pytest.raises(wl.InputError, match=r"leading zeros look stripped.*--bit-strings bits"):
        read(content, "y")
    assert read(content, "y", bit_strings=["bits"]).points.unpack()[3].tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("digits", ["{:03b}", "{:b}"])
def test_the_same_bits_twice_are_used_once(read, digits):
    rows = [[digits.format(i), *f"{i:03b}", i / 3] for i in range(8)]
    examples = read(text(rows, ["genotype", "p", "q", "r", "y"]))
    assert examples.names == ("p", "q", "r")
    assert "same bits" in examples.encoding.unused["genotype"]


def test_two_header_rows_with_empty_and_repeated_columns(read):
    rows = [
        [f"'{i:06b}'", f"{i:06b}".replace("0", "K").replace("1", "R"), 7 * i * i, 5000 - i * i, "", i / 7]
        for i in range(64)
    ]
    content = "\ufeffbinary,amino,counts,counts,,light\n" + text(rows, ["code", "sequence", "red", "blue", "", "red"])
    examples = read(content, "light red")
    assert examples.names == tuple(f"binary code[{i}]" for i in range(1, 7))
    assert examples.values == pytest.approx(np.arange(64) / 7)
    with pytest.raises(wl.InputError, match="counts red, light red"):
        read(content, "red")


def test_mutation_lists_and_their_annotations(read):
    mutations = ["A79V", "L104V", "T28P", "S30R", "K74D"]
    lists = [";".join(m for k, m in enumerate(mutations) if i >> k & 1) or "WT" for i in range(32)]
    examples = read(text([[cell, i / 3, int(i % 7 == 0)] for i, cell in enumerate(lists)], ["mutant", "y", "imputed"]))
    assert examples.names == ("T28P", "S30R", "K74D", "A79V", "L104V")
    assert examples.points.unpack()[3].tolist() == [0, 0, 0, 1, 1]


def test_several_possible_targets_are_listed(read):
    with pytest.raises(wl.InputError, match="--target: speed, spread"):
        read(text([[*row, row[3] / 7] for row in ROWS], [*HEADER[:3], "speed", "spread"]))


def test_empty_targets_are_left_out_and_counted(read):
    rows = [[*row[:3], ["", "NA"][i] if i < 2 else row[3]] for i, row in enumerate(ROWS)]
    model = wl.learn(read(text(rows)), random_state=0)
    assert model.report.n_rows == 22
    assert "Left out 2 rows where y is empty." in model.report.notes


def test_choosing_columns(read):
    content = text([[*row, i % 4 + 1] for i, row in enumerate(ROWS)], [*HEADER, "w"])
    assert read(content, "Y", inputs=["a,gr*"]).names == ("a", "größe b")
    examples = read(content, ignore=["c"], weight="w")
    assert (examples.names, examples.weights[:4].tolist()) == (("a", "größe b"), [1, 2, 3, 4])


def test_a_table_without_a_header_loses_no_row(read):
    examples = read(text(ROWS[1:], ROWS[0]))
    assert (len(examples), examples.target.name) == (24, "column 4")


def test_a_comma_that_reads_both_ways_needs_a_decision(read):
    content = text([[*row[:3], f'"{i + 1},250"'] for i, row in enumerate(ROWS)])
    with pytest.raises(wl.InputError, match="--decimal"):
        read(content, "y")
    assert (read(content, "y", decimal=".").values[0], read(content, "y", decimal=",").values[0]) == (1250, 1.25)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no rows"),
        ("a,y\n", "at least one row"),
        (bytes(range(256)) * 9, "cannot read"),
        (gzip.compress(text().encode())[:60], "cannot read"),
        (saved("to_excel")[:900], "cannot read"),
        (saved("to_parquet")[:900], "cannot read"),
        (text().replace("y", "z"), "no column y; the columns are a, größe b, c, z"),
        (text().replace("1.99", "broken"), "column y holds 'broken' in row 4"),
        (text().replace("1.99", "inf"), "column y holds 'inf' in row 4"),
        (text().replace("0,1,blue,1.99", "0.5,1,blue,1.99"), "column a holds '0.5' in row 4"),
        (text().replace("0,1,blue,1.99", ",1,blue,1.99"), "column a is empty in row 4"),
        (text().replace("1.99", "1,99"), "row 4 has more cells"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_bad_files_name_the_cause(read, content, cause):
    with pytest.raises(wl.InputError, match=cause):
        read(content, "y")

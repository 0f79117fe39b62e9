import json
import os
import shlex
import subprocess
import sys

import numpy as np
import psutil
import pytest
from reference import bits

from walshlearn.cli.main import main

PYTHON = shlex.quote(sys.executable)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments):
        status = main(arguments)
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def table(tmp_path, rng):
    X = bits(rng, 120, 8)
    y = 3 + 2 * X[:, 0] * X[:, 1] + rng.normal(0, 0.05, 120)
    header = ["=1+1", "<b>x</b>\x1b[2J", *"cdefgh", "id", "y"]
    rows = [[*row, f"r{i}", value] for i, (row, value) in enumerate(zip(X, y))]
    (tmp_path / "t.csv").write_text("\n".join(",".join(map(str, row)) for row in [header, *rows]))
    return "t.csv"


def test_fit_prints_for_a_person_and_the_same_each_time(run, table):
    status, out, err = run("fit", table)
    assert (status, err) == (0, "")
    assert "=1+1 * <b>x</b>\\x1b[2J" in out
    assert "\x1b" not in out
    assert "Not used id: an identifier" in out
    assert "95% interval" in out
    assert run("fit", table)[1] == out


def test_fit_prints_json(run, table):
    record = json.loads(run("fit", table, "--json", "--max-terms", "4")[1])
    assert (record["status"], record["rows"], len(record["inputs"]), len(record["terms"])) == ("approximate", 120, 8, 4)
    assert record["error"] < 0.01
    assert [len(term["inputs"]) for term in record["terms"]].count(2) == 1


def test_query_a_function_of_200_inputs(run, tmp_path):
    (tmp_path / "chatty.py").write_text("def f(X):\n    print('working')\n    return 1.5 * X[:, 199] * X[:, 7]\n")
    status, out, _ = run("query", "chatty:f", "-n", "200", "--json")
    record = json.loads(out)
    assert (status, record["status"], record["relevant_inputs"]) == (0, "converged", ["x7", "x199"])


@pytest.mark.parametrize("separator", ["", ","])
def test_query_a_command_with_no_shell(run, tmp_path, separator):
    (tmp_path / "my box.py").write_text(
        "import sys\nassert sys.argv[1:] == ['$(touch x);', '*']\n"
        f"for line in sys.stdin: print(2 * int(line[0]) + int(line[{4 + 4 * len(separator)}]))\n"
    )
    command = f"{PYTHON} 'my box.py' '$(touch x);' *"
    _, out, _ = run("query", "--command", command, "--names", *"abcde", "--separator", separator, "--json")
    terms = {tuple(term["inputs"]): term["coefficient"] for term in json.loads(out)["terms"]}
    assert terms == {(): 1.5, ("a",): -1, ("e",): -0.5}
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["fit", "absent.csv"], "cannot read absent.csv"),
        (["fit", "t.csv", "--target", "z"], "no column z"),
        (["fit", "t.csv", "--epsilon", "7"], "epsilon must be"),
        (["query", "absent:f", "-n", "3"], "No module named 'absent'"),
        (["query", "math:absent", "-n", "3"], "no attribute 'absent'"),
        (["query", "math", "-n", "3"], "MODULE:FUNCTION"),
        (["query", "math:pi", "-n", "3"], "not a function"),
        (["query", "math:sin"], "with -n"),
        (["query", "math:sin", "-n", "3"], "the box raised TypeError"),
        (["query", "numpy:sum", "-n", "3"], "expected shape (8,)"),
        (["query", "numpy:sum", "-n", "30", "--budget", "3"], "minimum is 16"),
        (["query", "-n", "3", "--command", "no-such-program"], "cannot run no-such-program"),
        (["query", "-n", "3", "--command", "'open"], "cannot read the command"),
        (["query", "-n", "3", "--command", f"{PYTHON} -c 'exit(\"licence expired\")'"], "licence expired"),
        (["query", "-n", "3", "--command", f"{PYTHON} -c 'print(1)'"], "given 8 rows, but printed 1 number"),
        (["query", "-n", "3", "--command", f"{PYTHON} -c 'print(\"hello\")'"], "'hello' where a number"),
    ],
)
def test_errors_are_one_message(run, table, arguments, cause):
    status, out, err = run(*arguments)
    assert (status, out) == (1, "")
    assert err.startswith("walshlearn: error: ")
    assert cause in err


@pytest.mark.skipif(os.name != "posix", reason="uses sh")
def test_a_time_out_ends_the_command_and_its_children(run, tmp_path):
    command = "sh -c 'sleep 60 & echo $! > child; echo stuck >&2; wait'"
    _, _, err = run("query", "-n", "3", "--timeout", "1", "--command", command)
    assert "within 1 s" in err
    assert "stuck" in err
    child = int((tmp_path / "child").read_text())
    running = [p for p in psutil.process_iter(["status"]) if p.pid == child and p.info["status"] != "zombie"]
    assert all(p.info["status"] == "zombie" or p.status() == "zombie" for p in psutil.wait_procs(running, 5)[1])


def test_help_imports_nothing_heavy():
    script = "import sys, walshlearn.cli.main; print({'numpy', 'numba', 'pandas'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.skipif(os.name != "posix", reason="uses a pseudo-terminal")
def test_long_work_shows_progress_on_a_terminal(tmp_path):
    (tmp_path / "slow.py").write_text("import time\ndef f(X):\n    time.sleep(0.5)\n    return X[:, 0]\n")
    ours, theirs = os.openpty()
    pytest.importorskip("termios").tcsetwinsize(theirs, (24, 100))
    command = [sys.executable, "-m", "walshlearn", "query", "slow:f", "-n", "3"]
    subprocess.run(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    os.close(theirs)
    assert "querying" in os.read(ours, 10_000).decode()


def test_every_public_table_gives_a_fit_or_a_cause(run, data):
    for path in sorted((data / "tables").iterdir()):
        status, out, err = run("fit", str(path), "--json", "--max-degree", "1")
        if status:
            assert "choose one with --target" in err, path.name
        else:
            assert np.isfinite(json.loads(out)["error"]), path.name

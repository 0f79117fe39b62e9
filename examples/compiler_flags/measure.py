"""Write sizes.csv: the bytes of machine code in workload.c under random on/off flags. Needs gcc and size.

The table beside this script was measured with GCC 12.2.0 for x86-64.
"""

import csv
import random
import subprocess
import tempfile
from pathlib import Path

FLAGS = """
    align-functions align-jumps align-loops crossjumping gcse guess-branch-probability if-conversion inline
    inline-functions ipa-cp-clone jump-tables omit-frame-pointer optimize-sibling-calls peel-loops
    predictive-commoning reorder-blocks split-paths stack-protector-all tracer tree-ch tree-pre tree-vectorize
    unroll-loops unswitch-loops
""".split()  # noqa: SIM905
HERE = Path(__file__).parent


def code_size(switches, scratch):
    flags = [f"-f{flag}" if on else f"-fno-{flag.removesuffix('-all')}" for flag, on in zip(FLAGS, switches)]
    subprocess.run(["gcc", "-O2", *flags, "-c", HERE / "workload.c", "-o", scratch], check=True)
    sections = subprocess.run(["size", "-A", scratch], check=True, capture_output=True, text=True).stdout
    return sum(int(line.split()[1]) for line in sections.splitlines() if line.startswith(".text"))


def main():
    draw = random.Random(1)
    with tempfile.TemporaryDirectory() as folder, (HERE / "sizes.csv").open("w", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow([*FLAGS, "bytes"])
        for _ in range(300):
            switches = [draw.getrandbits(1) for _ in FLAGS]
            table.writerow([*switches, code_size(switches, Path(folder) / "workload.o")])


if __name__ == "__main__":
    main()

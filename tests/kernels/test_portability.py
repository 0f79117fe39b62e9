import os
import subprocess
import sys
from pathlib import Path

TESTS = Path(__file__).parents[1]


def test_the_kernels_are_right_on_a_generic_cpu(tmp_path):
    """With no AVX at all, LLVM must split every vector."""
    settings = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    chosen = ["kernels/test_packing.py", "functions/test_transform.py", "fourier/test_scan.py", "fourier/test_gram.py"]
    command = [sys.executable, "-m", "pytest", "-qx", "-p", "no:cacheprovider", *(str(TESTS / name) for name in chosen)]
    result = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    assert list(tmp_path.rglob("*.nbi")), "the kernels were not compiled afresh and cached"

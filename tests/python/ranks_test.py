"""Runs on_ranks.py under mpirun."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from kinds import make_kind


@pytest.mark.parametrize("kinds", ["numpy", "numpy numpy numpy", "cupy torch-cuda numpy jax-gpu"])
def test_every_rank_gets_the_true_global_results(kinds):
    for name in kinds.split():
        make_kind(name)
    launcher = [*shlex.split(os.environ.get("SUMAC_MPIRUN") or "mpirun"), "-n", str(len(kinds.split()))]
    program = [sys.executable, "-B", "-m", "mpi4py", Path(__file__).with_name("on_ranks.py"), *kinds.split()]
    done = subprocess.run(launcher + program, capture_output=True, text=True, timeout=250, check=False)
    assert done.returncode == 0 and "passed" in done.stdout, done.stdout + done.stderr

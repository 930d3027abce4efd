"""What the benchmarks share: their arguments, a CPU clock for child processes, and a plain run in the sandbox."""

import argparse
import ast
import ctypes
import json
import resource
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import psutil

from harvester import sandbox
from harvester.environments.building import Environment
from harvester.harvest.running import VARIABLES
from harvester.sources.snapshots import Snapshot

RUNNER = Path(__file__).resolve().with_name("plain_runner.py")
CPU_LIMIT = 120
_SET_CHILD_SUBREAPER = 36


def list_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("listing", help="a list of repositories, as for `harvester harvest`")
    parser.add_argument("--mirror", help="as for `harvester harvest`")
    return parser


def child_cpu(work: Callable[..., object], *arguments: object, **options: object) -> float:
    """User and system seconds of all the processes that `work` starts."""
    # bubblewrap does not wait for its sandbox, whose time is counted only if this process adopts it.
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    earlier = set(psutil.Process().children())
    work(*arguments, **options)
    for orphan in set(psutil.Process().children()) - earlier:
        if orphan.name() == "bwrap":
            orphan.wait()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def run_plainly(
    snapshot: Snapshot,
    path: str,
    statements: Iterable[ast.stmt],
    environment: Environment,
    hunter: bool,
    rows: int,
    absent: Iterable[str] = (),
    stand_in: str = "",
) -> None:
    """`absent` libraries are stubbed, and the file `stand_in` is read in the place of one that is not there."""
    job = {"path": path, "statements": list(map(ast.unparse, statements)), "hunter": hunter, "rows": rows}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        snapshot.export(folder / "repository")
        (folder / "job.json").write_text(json.dumps(job | {"absent": sorted(absent), "stand_in": stand_in}))
        # Stopped by a limit on CPU rather than killed from outside, so that its work is still accounted for.
        command = ["prlimit", f"--cpu={CPU_LIMIT}", environment.python, RUNNER, folder / "job.json"]
        command.append(folder / "repository")
        variables = VARIABLES | {"HOME": sandbox.WORKSPACE, "MPLBACKEND": "Agg"}
        readable = [*environment.readable, RUNNER, folder]
        confined = sandbox.confine(list(map(str, command)), readable, variables, sandbox.Limits(memory=2**33))
        subprocess.run(confined, env={}, stdin=subprocess.DEVNULL, capture_output=True, timeout=10 * CPU_LIMIT)

"""Runs a program's statements as they are, going on past failures. It runs in the sandbox, on Python 3.7 or later.

python plain_runner.py JOB.json REPOSITORY
"""

import contextlib
import importlib.machinery
import json
import os
import shutil
import sys
import warnings

with open(sys.argv[1]) as file:
    job = json.load(file)
root = shutil.copytree(sys.argv[2], "repository")
files = {
    name.lower(): os.path.abspath(os.path.join(folder, name)) for folder, _, names in os.walk(root) for name in names
}
os.chdir(os.path.join(root, os.path.dirname(job["path"])))
sys.path[0] = os.getcwd()
warnings.simplefilter("ignore")


class Absent:
    """Stands for a library that the environment lacks, and for whatever comes out of it."""

    __path__ = __all__ = ()

    def __getattr__(self, name):
        return self

    def __call__(self, *args, **kwargs):
        return self

    def find_spec(self, name, *_):
        lacking = name in job["absent"] or sys.modules.get(name.partition(".")[0]) is self
        return importlib.machinery.ModuleSpec(name, self) if lacking else None


if job["hunter"]:
    import hunter

    calls = []
    hunter.trace(
        hunter.Q(module_startswith="pandas", kind_in=("call", "return")),
        action=lambda event: calls.append(event.function),
    )

import pandas  # noqa: E402

read_csv = pandas.read_csv


def by_base_name(path, *args, **kwargs):
    name = str(path).replace("\\", "/").rpartition("/")[2].lower()
    table = read_csv(files.get(name) or files[job["stand_in"].lower()], *args, **kwargs)
    return table.sample(job["rows"], random_state=0) if len(table) > job["rows"] else table


pandas.read_csv = by_base_name
sys.meta_path.append(Absent())
scope = {"__name__": "__main__"}
for statement in job["statements"]:
    with contextlib.suppress(Exception, SystemExit):
        exec(statement, scope)
os._exit(0)

"""Entry point. Loads this folder as a package of its own, since harvester is not installed where it runs."""

from __future__ import annotations

import gc
import importlib
import importlib.util
import os
import sys

NAME = "harvester_probe"


def main() -> None:
    # Python put this folder first on the path, where its modules would hide a repository's.
    del sys.path[0]
    spec = importlib.util.spec_from_file_location(NAME, os.path.join(os.path.dirname(__file__), "__init__.py"))
    assert spec is not None
    sys.modules[NAME] = importlib.util.module_from_spec(spec)
    # Importing pandas makes many objects and no garbage.
    gc.disable()
    server = importlib.import_module(NAME + ".server")
    gc.enable()
    server.serve()


if __name__ == "__main__":
    main()

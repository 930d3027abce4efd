"""The bubblewrap command line, and the trial that shows whether it works here."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from harvester.errors import one_line

# The one place inside the sandbox that can be written to. It is in memory, and goes with the sandbox.
WORKSPACE = "/workspace"
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SETTINGS = ("/etc/ld.so.cache", "/etc/alternatives")
_MEBIBYTE = 2**20


@dataclass(frozen=True)
class Limits:
    seconds: float = 120
    memory: int = 4096 * _MEBIBYTE
    processes: int = 64
    disk: int = 1024 * _MEBIBYTE
    output: int = 256 * _MEBIBYTE
    line: int = 32 * _MEBIBYTE


def confine(command: list[str], readable: Iterable[Path], variables: Mapping[str, str], limits: Limits) -> list[str]:
    """The command that runs `command` with only the system and `readable` in sight."""
    words = [shutil.which("bwrap") or "bwrap"]
    words += ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL", "--clearenv"]
    words += ["--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"]
    for path in map(Path, _SYSTEM):
        words += (
            ["--symlink", os.readlink(path), str(path)] if path.is_symlink() else ["--ro-bind-try", *[str(path)] * 2]
        )
    for scratch, size in ((WORKSPACE, limits.disk), ("/tmp", limits.disk // 8), ("/dev/shm", limits.disk // 8)):
        words += ["--size", str(size), "--tmpfs", scratch]
    for path in (*map(Path, _SETTINGS), *readable):
        if not any(path.is_relative_to(system) for system in _SYSTEM):
            words += ["--ro-bind-try", str(path), str(path)]
    words += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", WORKSPACE]
    for name, value in variables.items():
        words += ["--setenv", name, value]
    # The kernel's limits are per process, and its count of processes spares root; `Supervised` watches the totals.
    caps = [
        f"--as={limits.memory}",
        f"--fsize={limits.disk}",
        "--nofile=256",
        "--core=0",
        f"--nproc={16 * limits.processes}",
    ]
    return [*words, "--", "/usr/bin/prlimit", *caps, "--", *command]


def find_fault() -> str | None:
    """Try the real flags. Returns why the sandbox cannot be used, with the remedy, or None if it can."""
    if shutil.which("bwrap") is None:
        return "bubblewrap is not installed; on Linux, install the `bubblewrap` package"
    try:
        trial = subprocess.run(
            confine(["/bin/true"], [], {}, Limits()), env={}, capture_output=True, text=True, timeout=30
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"bubblewrap cannot be started ({type(error).__name__}); reinstall the `bubblewrap` package"
    if trial.returncode == 0:
        return None
    said = one_line(trial.stderr, 150) or f"exit status {trial.returncode}"
    if "proc" in said:
        remedy = "in Docker, add `--security-opt systempaths=unconfined`"
    elif "Unknown option" in said:
        remedy = "install bubblewrap 0.7 or later"
    elif "prlimit" in said:
        remedy = "install the `util-linux` package"
    else:
        remedy = (
            "allow unprivileged user namespaces: on Ubuntu 24.04 load an AppArmor profile for bwrap, "
            "and in Docker add `--security-opt seccomp=unconfined --security-opt apparmor=unconfined`"
        )
    return f"bubblewrap does not work here ({said}); {remedy}"

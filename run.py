"""Sets up `.venv` when needed, then runs `textseg` in it, or the checks.

python run.py demo      any textseg command works in place of demo
python run.py test      ruff, mypy, import-linter, pip check and pytest
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CHECKS = (
    ("ruff", "check"),
    ("ruff", "format", "--check"),
    ("mypy",),
    ("lint-imports",),
    ("python", "-m", "pip", "check"),
)


def run(
    program: str, *arguments: str, cwd: "Path | None" = None, within: "tuple[str, ...]" = ()
) -> None:
    """Run one of the environment's programs, and stop if it fails."""
    variables = {**os.environ, "PATH": f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"}
    status = subprocess.call([*within, str(PROGRAMS / program), *arguments], cwd=cwd, env=variables)
    if status:
        sys.exit(status)


def private_network() -> "tuple[str, ...]":
    """Where Linux allows it. The tests start Orthanc, which cannot be told to keep to loopback."""
    prefix = ("unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
    possible = shutil.which("unshare") and not subprocess.call(
        [*prefix, "true"], stderr=subprocess.DEVNULL
    )
    return prefix if possible else ()


def install(target: str) -> None:
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + target.encode()).hexdigest()
    stamp = ENVIRONMENT / f"installed-{wanted[:12]}"
    if stamp.exists():
        return
    print(f"Installing into {ENVIRONMENT}. The first time takes minutes.", file=sys.stderr)
    if not (ENVIRONMENT / "pyvenv.cfg").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    run("python", "-m", "pip", "install", "--quiet", "--editable", target, cwd=ROOT)
    stamp.touch()


def main(arguments: "list[str]") -> None:
    if sys.version_info[:2] not in ((3, 11), (3, 12)):
        sys.exit("textseg needs Python 3.11 or 3.12. Run this file with one of them.")
    if arguments[:1] == ["test"]:
        install(".[cluster,dev,slicer]")
        for check in CHECKS:
            run(*check, cwd=ROOT)
        run("pytest", *arguments[1:], cwd=ROOT, within=private_network())
    else:
        install(".")
        run("textseg", *arguments)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)

#!/usr/bin/env python3
"""Builds the release archive for one target, and a file with its SHA-256 checksum.

The programs are run to write the shell completions. For a target that this machine cannot run, set
Cargo's CARGO_TARGET_<TRIPLE>_RUNNER to an emulator.
"""

import argparse
import hashlib
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

COMPLETIONS = {
    "bash": "reckon.bash",
    "zsh": "_reckon",
    "fish": "reckon.fish",
    "powershell": "_reckon.ps1",
}

UNIX_LAUNCHER = '#!/bin/sh\nexec "$(dirname "$0")/reckon" web "$@"\n'

# The pause keeps an error on the screen, where the window would otherwise close.
WINDOWS_LAUNCHER = '@echo off\r\n"%~dp0reckon.exe" web %*\r\nif errorlevel 1 pause\r\n'


def output_of(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8")


def launcher(target: str) -> tuple[str, str]:
    """The name and the text of a file that opens the page on a double click."""
    if "windows" in target:
        return "Open Reckon.cmd", WINDOWS_LAUNCHER
    if "apple" in target:
        return "Open Reckon.command", UNIX_LAUNCHER
    return "open-reckon.sh", UNIX_LAUNCHER


def fill(folder: Path, target: str, cargo_flags: list[str]) -> None:
    log = output_of(
        "cargo", "build", "--bins", "--message-format=json-render-diagnostics", *cargo_flags
    )
    for line in log.splitlines():
        if program := json.loads(line).get("executable"):
            shutil.copy(program, folder)

    for name in ["README.md", "CHANGELOG.md"]:
        shutil.copy(ROOT / name, folder)
    for name in ["docs", "proto"]:
        shutil.copytree(ROOT / name, folder / name)

    (folder / "completions").mkdir()
    for shell, name in COMPLETIONS.items():
        script = output_of("cargo", "run", "--quiet", *cargo_flags, "--", "completions", shell)
        (folder / "completions" / name).write_bytes(script.encode())

    name, text = launcher(target)
    (folder / name).write_bytes(text.encode())
    (folder / name).chmod(0o755)


def main() -> None:
    host = output_of("rustc", "--print", "host-tuple").strip()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", nargs="?", default=host, help="a Rust target triple")
    parser.add_argument("--profile", default="release", help="Cargo's profile")
    parser.add_argument("--out", type=Path, default=ROOT / "target" / "dist")
    arguments = parser.parse_args()
    target: str = arguments.target

    cargo_flags = ["--locked", "--profile", arguments.profile]
    # Naming the host as a target would build everything a second time, in another folder.
    if target != host:
        cargo_flags += ["--target", target]
    metadata = json.loads(output_of("cargo", "metadata", "--no-deps", "--format-version=1"))
    name = f"reckon-{metadata['packages'][0]['version']}-{target}"

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, name)
        folder.mkdir()
        fill(folder, target, cargo_flags)
        kind = "zip" if "windows" in target else "gztar"
        archive = Path(shutil.make_archive(arguments.out.resolve() / name, kind, scratch, name))

    checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
    Path(f"{archive}.sha256").write_bytes(f"{checksum}  {archive.name}\n".encode())
    print(archive)


if __name__ == "__main__":
    main()

"""What the two commands share: their options, their set-up and their output."""

import argparse
import json
import os
import platform
import re
import sys
import tempfile
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from .engines import BUILD, TITLES, Engines, RunFailed, build, output_of
from .tables import Table

# Yields each table under its name, and appends a line to the list for each run that fails.
Measure = Callable[[argparse.Namespace, Engines, list[str]], Iterator[tuple[str, Table]]]


def add_choice(parser: argparse.ArgumentParser, option: str, known: Collection[str], default: Collection[str]) -> None:
    def names(text: str) -> list[str]:
        chosen = [name.strip() for name in text.split(",")]
        for name in chosen:
            if name not in known:
                raise argparse.ArgumentTypeError(f"there is no {name!r}; use any of {', '.join(known)}")
        return list(dict.fromkeys(chosen))

    usual = "all" if len(default) == len(known) else ", ".join(default)
    help_text = f"any of {', '.join(known)} (default: {usual})"
    parser.add_argument(option, type=names, default=list(default), metavar="A,B", help=help_text)


def new_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add_choice(parser, "--engines", TITLES, TITLES)
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the tables, unrounded, as JSON")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the scenes and the bakes there")
    parser.add_argument("--kiln", type=Path, default=BUILD / "kiln", metavar="PROGRAM", help="measure another build")
    parser.add_argument("--no-build", action="store_true", help="install and build nothing")
    return parser


def machine_text() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores, load = len(os.sched_getaffinity(0)), os.getloadavg()[0]
    return f"{model[1] if model else platform.machine()}, {cores} cores, load {load:.1f} at the start"


def print_tables(options: argparse.Namespace, measure: Measure, folder: Path) -> list[str]:
    folder.mkdir(parents=True, exist_ok=True)
    engines = Engines(options.engines, options.kiln.resolve(), folder)
    for program in map(engines.program, engines.names):
        if not os.access(program, os.X_OK):
            raise RunFailed(f"there is no program at {program}; leave out --no-build, or correct --kiln")
    machine = machine_text()
    version = output_of([engines.kiln, "--version"]).strip() if "kiln" in engines.names else "Without kiln"
    print(f"{version} on {machine}.\n")
    tables, failures = {}, list[str]()
    for name, table in measure(options, engines, failures):
        print(table.markdown(), flush=True)
        tables[name] = table.json()
        if options.json:  # after each table, so that an interrupted run keeps what it measured
            record = {"kiln_measurements": 1, "kiln": version, "machine": machine, "command": sys.argv}
            options.json.write_text(json.dumps({**record, "tables": tables, "failures": failures}, indent=1) + "\n")
    return failures


def run(parser: argparse.ArgumentParser, measure: Measure) -> int:
    options = parser.parse_args()
    if options.json and not options.json.parent.is_dir():
        parser.error(f"--json: there is no folder {options.json.parent}")
    try:
        if not options.no_build:
            build()
        with tempfile.TemporaryDirectory(prefix="kiln-measuring-") as scratch:
            failures = print_tables(options, measure, options.keep or Path(scratch))
    except (RunFailed, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 3
    except KeyboardInterrupt:
        return 130
    for failure in failures:
        print(f"Failed: {failure}")
    return 1 if failures else 0

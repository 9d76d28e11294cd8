"""Settles the example level, moves a table, and measures how well the poses hold in Jolt and Bullet."""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measuring import command
from measuring.engines import TITLES, Engines, output_of
from measuring.parts import Json
from measuring.tables import Table

from .holding import SECONDS, movements
from .level import write_level

FINDINGS = ("restless", "fell_out", "stuck", "moved_far", "unstable")
MOVE_TABLE = "bodies.table_00.position=[1.2, 0, 4.5]"
STATES: dict[str, list[str]] = {
    "plain": [],
    "margin": ["--stability-margin", "8"],
    "margin and offset": ["--stability-margin", "12", "--rest-offset", "0.001"],
}


@dataclass(frozen=True)
class Trial:
    engine: str
    state: str
    tuned: bool
    step_rate: int


ADVISED = [Trial("jolt", "margin", True, 60), Trial("bullet", "margin and offset", True, 360)]
TRIALS = [
    Trial("jolt", "plain", False, 60),
    Trial("jolt", "plain", True, 60),
    ADVISED[0],
    Trial("bullet", "plain", False, 60),
    Trial("bullet", "margin and offset", True, 60),
    Trial("bullet", "margin and offset", True, 120),
    Trial("bullet", "margin and offset", True, 240),
    ADVISED[1],
]


def settle(engines: Engines, name: str, options: list[str]) -> Json:
    """Writes NAME.json beside the level, and returns the report."""
    level, state, report = (engines.folder / f"{stem}.json" for stem in ("level", name, "report"))
    output_of([engines.kiln, "settle", level, "-o", state, "--report", report, "--threads", "1", "-q", *options])
    result: Json = json.loads(report.read_bytes())
    return result


def changed_lines(before: Path, after: Path) -> tuple[int, int]:
    """How many lines of the second are new, and how many it has."""
    lines = after.read_text().splitlines()
    return len(set(lines) - set(before.read_text().splitlines())), len(lines)


def settling_tables(engines: Engines, states: list[str]) -> Iterator[tuple[str, Table]]:
    table = Table("Settling", ["state", "seconds", "pairs that start overlapped", *FINDINGS])
    for name in states:
        report = settle(engines, name, STATES[name])
        counts = [len(report["settle"][kind]) for kind in FINDINGS]
        table.rows.append([name, report["wall_seconds"]["total"], len(report["overlap"]["at_start"]), *counts])
    yield "settling", table
    old = engines.folder / f"{states[0]}.json"
    report = settle(engines, "moved", [*STATES[states[0]], "--state", str(old), "--set", MOVE_TABLE])
    table = Table("After a table moves", ["state", "seconds", "props woken", "props kept", "new lines", "lines"])
    changes = changed_lines(old, engines.folder / "moved.json")
    table.rows.append(
        [states[0], report["wall_seconds"]["total"], report["settle"]["woken"], report["settle"]["kept"], *changes]
    )
    yield "moved", table


def holding_table(engines: Engines, trials: list[Trial]) -> Table:
    table = Table(
        f"Percent of props that stay within 1% of their size, awake for {SECONDS} s",
        ["engine", "settings", "steps a second", "state", "props", "throughout", "at the end", "by the shortest side"],
    )
    folder = engines.folder
    for trial in trials:
        options = ["--step-rate", str(trial.step_rate), *(["--tuned"] if trial.tuned else [])]
        state = folder / f"{trial.state}.json"
        props = movements(trial.engine, folder / "level.json", state, options, folder / "frames.csv").values()
        held = (
            sum(prop.ever <= 0.01 * max(prop.bounds.sides) for prop in props),
            sum(prop.at_end <= 0.01 * max(prop.bounds.sides) for prop in props),
            sum(prop.ever <= 0.01 * min(prop.bounds.sides) for prop in props),
        )
        settings = "loader's" if trial.tuned else "default"
        shares = [100 * count / len(props) for count in held]
        table.rows.append([TITLES[trial.engine], settings, trial.step_rate, trial.state, len(props), *shares])
    return table


def measure(options: argparse.Namespace, engines: Engines, failures: list[str]) -> Iterator[tuple[str, Table]]:
    write_level(engines.folder, options.props)
    trials = [trial for trial in (ADVISED if options.advised else TRIALS) if trial.engine in engines.names]
    yield from settling_tables(engines, [name for name in STATES if any(t.state == name for t in trials)] or ["plain"])
    table = holding_table(engines, trials)
    for trial, row in zip(trials, table.json()["rows"], strict=True):
        if trial in ADVISED and row["throughout"] < 99:
            failures.append(f"{row['engine']} holds only {row['throughout']:.1f}% of the props")
    yield "holding", table


def main() -> None:
    parser = command.new_parser(__doc__)
    parser.add_argument("--props", type=int, default=2000, help="2000 by default")
    parser.add_argument("--advised", action="store_true", help="try only the settings that the manual advises")
    if parser.parse_args().props < 1:
        parser.error("--props takes a number from 1 up")
    sys.exit(command.run(parser, measure))

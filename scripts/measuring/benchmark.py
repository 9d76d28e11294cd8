"""Times kiln beside Jolt and Bullet, and prints Markdown tables. docs/internals/development.md has the method."""

import argparse
import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from . import command
from .bench import Bench, Job
from .engines import STEP_RATES, TITLES, Cost, Engines, serial_time
from .scenes import SCENES
from .shots import SHOTS
from .tables import Cell, Table, ratio

USUAL_SCENES = ["smash", "pile_1k", "pile_10k", "rockfall", "chains", "level"]
USUAL_SHOTS = ["column", "nut", "coincident", "wrecking_ball"]


def pairs(bench: Bench, first: Job, second: Job) -> Iterator[tuple[str, Cost, Cost]]:
    """Each engine's title, with what two bakes cost it."""
    for engine in bench.engines.names:
        bench.measure([(engine, first), (engine, second)])
        if (a := bench.cost(engine, first)) and (b := bench.cost(engine, second)):
            yield TITLES[engine], a, b


def speed(bench: Bench, quality: str) -> Table:
    columns = ["scene", "engine", "stepping, CPU s", "over Jolt's", "peak MB", "deepest overlap, mm"]
    columns += ["in the last frame, mm", "tunnelled", "lost", "awake at the end"]
    table = Table(f"{quality.title()}, {STEP_RATES[quality]} Hz, one thread", columns)
    for scene in bench.scenes:
        job = bench.job(scene, quality)
        bench.measure((engine, job) for engine in bench.engines.names)
        costs = {engine: cost for engine in bench.engines.names if (cost := bench.cost(engine, job))}
        jolt = costs["jolt"].stepping_cpu if "jolt" in costs else None
        for engine, cost in costs.items():
            found = bench.inspection(engine, job)
            row: list[Cell] = [f"{scene}, {job.seconds:g} s", TITLES[engine], cost.stepping_cpu]
            row += [ratio(cost.stepping_cpu, jolt), cost.megabytes]
            row += [1e3 * found[key] if found else None for key in ("deepest_overlap", "last_overlap")]
            table.rows.append([*row, found.get("tunnelled"), found.get("lost"), cost.awake_at_end])
    return table


def shots(bench: Bench) -> Table:
    """No peer can bake these, so each is set against pile_1k at film quality."""
    columns = ["shot", "quality", "whole bake, CPU s", "over Jolt's pile_1k", "a body and step, over kiln's pile_1k"]
    table = Table("Shots: kiln, one thread", [*columns, "deepest overlap, mm"])
    pile = bench.job("pile_1k", "film")
    jobs = [bench.job(shot, quality) for shot in bench.shots for quality in ("film", "draft")]
    bench.measure([("jolt", pile), ("kiln", pile), *(("kiln", job) for job in jobs)])
    jolt, own = bench.cost("jolt", pile), bench.cost("kiln", pile)
    for job in jobs:
        if jolt and own and (cost := bench.cost("kiln", job)):
            row: list[Cell] = [f"{Path(job.scene).name}, {job.seconds:g} s", job.quality, cost.whole_cpu]
            row += [cost.whole_cpu / jolt.stepping_cpu, ratio(cost.body_step_cpu, own.body_step_cpu)]
            table.rows.append([*row, 1e3 * cost.deepest_overlap])
    return table


def collapse(bench: Bench) -> Table:
    job, pile = bench.job("building"), bench.job("pile_10k")
    columns = ["pieces", "whole bake, CPU s", "a body and step, over pile_10k", "peak MB", "deepest overlap, mm"]
    table = Table(f"A building collapses: kiln, draft, {job.seconds:g} s", columns)
    if (cost := bench.cost("kiln", job)) and (of_pile := bench.cost("kiln", pile)):
        over_pile = ratio(cost.body_step_cpu, of_pile.body_step_cpu)
        table.rows.append([cost.bodies - 1, cost.whole_cpu, over_pile, cost.megabytes, 1e3 * cost.deepest_overlap])
    return table


def threads(bench: Bench) -> Table:
    columns = ["scene", "one thread, wall s", "two threads, wall s", "times as fast"]
    table = Table("Two threads against one: kiln, the whole bake with a USD output", columns)
    for job in (bench.job("pile_10k"), bench.job("wrecking_ball", "film")):
        jobs = [replace(job, threads=count, output="usda") for count in (1, 2)]
        bench.measure(("kiln", each) for each in jobs)
        one, two = (bench.cost("kiln", each) for each in jobs)
        if one and two:
            table.rows.append([f"{job.scene}, {job.quality}", one.whole, two.whole, one.whole / two.whole])
    return table


def serial(bench: Bench) -> Table:
    job = bench.job("pile_10k")
    table = Table(f"What only one thread can do: pile_10k, draft, {job.seconds:g} s", ["steps, s", "serial, s", "%"])
    times = [serial_time(bench.files[job.scene][0], job.seconds) for _ in range(bench.repeats)]
    whole, alone = sorted(times, key=lambda time: time[1] / time[0])[len(times) // 2]
    table.rows.append([whole, alone, 100 * alone / whole])
    return table


def scaling(bench: Bench) -> Table:
    large = bench.job("pile_100k")
    columns = ["engine", "pile_10k, CPU µs", "pile_100k, CPU µs", "ratio"]
    table = Table(f"Time for a body and step: draft, {large.seconds:g} s", columns)
    for title, *costs in pairs(bench, bench.job("pile_10k", at_most=large.seconds), large):
        few, many = (1e6 * cost.body_step_cpu for cost in costs)
        table.rows.append([title, few, many, ratio(many, few)])
    return table


def memory(bench: Bench) -> Table:
    job = bench.job("pile_100k")
    table = Table(f"Peak memory: pile_100k, draft, {job.seconds:g} s", ["engine", "peak MB"])
    for engine in bench.engines.names:
        if cost := bench.cost(engine, job):
            table.rows.append([TITLES[engine], cost.megabytes])
    return table


def sleepers(bench: Bench) -> Table:
    alone, among = bench.job("pile_100"), bench.job("pile_among_sleepers")
    columns = ["frames", "engine", "100 alone, CPU µs", "beside 100,000 asleep, CPU µs", "ratio"]
    table = Table(f"A step among sleepers: draft, {alone.seconds:g} s", columns)
    # A frame lists every body, asleep or not, so the step's own cost shows when there are no frames to speak of.
    for frames, fps in (("first and last", 1 / alone.seconds), (f"{alone.fps:g} a second", alone.fps)):
        for title, *costs in pairs(bench, replace(alone, fps=fps, output=None), replace(among, fps=fps, output=None)):
            few, many = (ratio(1e6 * cost.stepping_cpu, cost.steps) for cost in costs)
            table.rows.append([frames, title, few, many, ratio(many, few)])
    return table


def cache(bench: Bench) -> Table:
    table = Table("Writing the cache: kiln, draft", ["scene", "whole bake, wall s", "cache, wall s", "share, %", "MB"])
    for scene in bench.scenes if "kiln" in bench.engines.names else []:
        job = bench.job(scene)
        if (cached := bench.cost("kiln", job)) and (bare := bench.cost("kiln", replace(job, output=None))):
            seconds = cached.remainder - bare.remainder
            size = bench.output_of("kiln", job).stat().st_size / 2**20
            share = 100 * seconds / cached.whole
            table.rows.append([f"{scene}, {job.seconds:g} s", cached.whole, seconds, share, size])
    return table


def length(bench: Bench) -> Table:
    columns = ["scene", "engine", "peak MB", "four times as long, peak MB", "ratio"]
    table = Table("Memory against the length of a bake: draft", columns)
    for job in (bench.job("pile_1k"), bench.job("chains")):
        for title, short, long in pairs(bench, job, replace(job, seconds=4 * job.seconds)):
            label = f"{job.scene}, {job.seconds:g} s"
            table.rows.append([label, title, short.megabytes, long.megabytes, long.megabytes / short.megabytes])
    return table


def load(bench: Bench) -> Table:
    job = bench.job("pile_100k", at_most=1)
    columns = ["engine", "loading, CPU s", "stepping, CPU s", "ratio"]
    table = Table(f"Loading against the first {job.seconds:g} s: pile_100k, draft", columns)
    for engine in bench.engines.names:
        if cost := bench.cost(engine, job):
            table.rows.append([TITLES[engine], cost.loading_cpu, cost.stepping_cpu, ratio(cost.loading, cost.stepping)])
    return table


ROWS: dict[str, Callable[[Bench], Table]] = {
    "draft": lambda bench: speed(bench, "draft"),
    "film": lambda bench: speed(bench, "film"),
    "shots": shots,
    "collapse": collapse,
    "threads": threads,
    "serial": serial,
    "scaling": scaling,
    "memory": memory,
    "sleepers": sleepers,
    "cache": cache,
    "length": length,
    "load": load,
}


def measure(options: argparse.Namespace, engines: Engines, failures: list[str]) -> Iterator[tuple[str, Table]]:
    bench = Bench(engines, options.scenes, options.shots, options.repeats, options.duration, options.fps, failures)
    for name in options.rows:
        yield name, ROWS[name](bench)


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not a number above 0")
    return float(text)


def count(text: str) -> int:
    positive(text)
    return int(text)


def shot_names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    for name in names:
        if name not in SHOTS and not Path(name).is_file():
            raise argparse.ArgumentTypeError(f"there is no {name!r}; use a scene file, or any of {', '.join(SHOTS)}")
    return names


def main() -> int:
    parser = command.new_parser(__doc__)
    command.add_choice(parser, "--rows", ROWS, ROWS)
    command.add_choice(parser, "--scenes", SCENES, USUAL_SCENES)
    shots_help = f"scene files, or any of {', '.join(SHOTS)} (default: {', '.join(USUAL_SHOTS)})"
    parser.add_argument("--shots", type=shot_names, default=USUAL_SHOTS, metavar="A,B", help=shots_help)
    parser.add_argument("--repeats", type=count, default=3, metavar="N", help="keep the median of N runs (default: 3)")
    parser.add_argument("--duration", type=positive, default=math.inf, metavar="SECONDS", help="cut each scene short")
    parser.add_argument("--fps", type=positive, metavar="RATE", help="frames a second (default: the scene's)")
    return command.run(parser, measure)

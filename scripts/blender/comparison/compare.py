"""Usage: blender -b KNOWN.blend -P compare.py

Bakes a file from known_answers.py with Blender and with kiln, and prints their errors and times as a table.
"""

import os
import sys
from collections.abc import Callable
from pathlib import Path

import bpy
from mathutils import Vector

sys.path.insert(0, str(Path(__file__).resolve().parent))
sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from kiln_blender.bake import bake, finish
from staging import assign, play


def with_blender(substeps: int, iterations: int) -> None:
    assign(bpy.context.scene.rigidbody_world, substeps_per_frame=substeps, solver_iterations=iterations)
    play([])


def with_kiln(quality: str) -> None:
    finish(bake(bpy.context.scene, quality=quality, threads=1))


BAKERS: dict[str, Callable[[], None]] = {
    "Blender": lambda: with_blender(10, 10),
    "Blender, raised": lambda: with_blender(50, 50),
    "kiln `draft`": lambda: with_kiln("draft"),
    "kiln `film`": lambda: with_kiln("film"),
}


def processor_seconds() -> float:
    """Blender's and kiln's together. Unlike the clock on the wall, it does not count other programs."""
    return sum(os.times()[:4])


def measure(baker: Callable[[], None]) -> dict[str, str]:
    bpy.ops.wm.revert_mainfile()
    start = processor_seconds()
    baker()
    seconds = processor_seconds() - start
    known = [obj for obj in bpy.context.scene.objects if "answer" in obj]
    errors: dict[str, float] = {}
    for obj, track in zip(known, play(known).values(), strict=True):
        misses = [(m.translation - Vector(obj["answer"][3 * i : 3 * i + 3])).length for i, m in enumerate(track)]
        errors[obj["case"]] = max(errors.get(obj["case"], 0), *misses)
    return {case: f"{1000 * error:,.3f}" for case, error in errors.items()} | {"time, s": f"{seconds:.2f}"}


def main() -> None:
    columns = [measure(baker) for baker in BAKERS.values()]
    rows = [["error, mm", *BAKERS], ["---"] * (len(BAKERS) + 1)]
    rows += [[case, *(column[case] for column in columns)] for case in columns[0]]
    for row in rows:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()

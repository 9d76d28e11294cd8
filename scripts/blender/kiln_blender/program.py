"""Runs kiln on an exported scene, and reads what it wrote."""

import csv
import json
import os
import re
import shutil
import subprocess
from array import array
from collections.abc import Sequence
from pathlib import Path

from .messages import BakeError, Job, Progress
from .scene_text import scene_text
from .transforms import Json

Tracks = dict[str, Sequence[float]]  # for a body, px py pz qx qy qz qw of each frame in turn

ROWS_IN_A_SLICE = 5000
REWORDINGS = (
    (r"^scene\.json:\d+: ", ""),
    (r'^shapes\b.*?: body (".*?": )(mesh: )?', r"\1"),
    (r', or use "as": .*', ""),
    (r'give "self_collision": false', "turn Self Collisions off"),
    (r'divide it, as with "edge_length".*', "subdivide it"),
    (r' or raise "gap".*', ""),
)


def find(program: str) -> str:
    found = shutil.which(os.path.expanduser(program or "kiln"))
    if found is None:
        trouble = f'there is no program at "{program}"' if program else "kiln is not on the PATH"
        raise BakeError(f"{trouble}; give kiln's path in the add-on's preferences, or with --kiln")
    return os.path.abspath(found)


def bake(program: str, folder: Path, document: Json, outputs: list[str], threads: int) -> Job[list[str]]:
    """Leaves the outputs in the folder, and returns kiln's warnings."""
    (folder / "scene.json").write_text(scene_text(document), encoding="utf-8")
    options = ["--report", "report.json", "--no-checkpoint", "--threads", str(threads)]
    options += [word for output in outputs for word in ("-o", output)]
    yield from run([program, "bake", "scene.json", *options], folder, document)
    if not (folder / "report.json").exists():
        raise BakeError(f"{program} wrote nothing; give the path of kiln itself", 3)
    report = json.loads((folder / "report.json").read_text(encoding="utf-8"))
    return [_warning(warning, document) for warning in report["warnings"]]


def run(command: list[str], folder: Path, document: Json) -> Job[None]:
    with open(folder / "log", "wb") as log:
        process = subprocess.Popen(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    subject = "".join(f" {cloth['name']}" for cloth in document.get("deformables", []))
    try:
        while process.poll() is None:
            shares = re.findall(r"baking( \d+%.*)", _log(folder))
            yield Progress(f"simulating{subject}{shares[-1] if shares else ''}", waiting=True)
    finally:
        process.kill()
        process.wait()
    if process.returncode != 0:
        errors = _log(folder).partition("error: ")[2].strip()
        message = _in_blender_terms(errors, document) or f"{command[0]} ended with status {process.returncode}"
        raise BakeError(f"kiln could not bake the scene: {message}", 2 if process.returncode == 2 else 3)


def _log(folder: Path) -> str:
    return (folder / "log").read_text(encoding="utf-8", errors="replace")


def _warning(warning: Json, document: Json) -> str:
    text = _in_blender_terms(warning["message"], document)
    return text if warning["frame"] is None else f"frame {warning['frame']:.0f}: {text}"


def _in_blender_terms(message: str, document: Json) -> str:
    """Names the object where kiln names a place in a file that the user never sees."""
    for pattern, replacement in REWORDINGS:
        message = re.sub(pattern, replacement, message)
    place = re.match(r"(bodies|joints|deformables)\[(\d+)\]\.?", message)
    if place:
        message = f'"{document[place[1]][int(place[2])]["name"]}" {message[place.end() :]}'
    return message.replace(" (piece)_", " piece ").replace(' (piece)"', '"')


def read_tracks(path: Path, bodies: list[str], frames: range) -> Job[Tracks]:
    tracks = {body: array("d") for body in bodies}
    with open(path, newline="", encoding="utf-8") as file:
        rows = csv.reader(file)
        next(rows)
        for count, row in enumerate(rows):
            body = row[2].removeprefix("'")  # which keeps a name text in a spreadsheet
            if body in tracks:
                tracks[body].extend(map(float, row[3:10]))
            if count % ROWS_IN_A_SLICE == 0:
                yield Progress(f"loading frame {row[0]} of {frames[-1]}")
    if any(len(track) != 7 * len(frames) for track in tracks.values()):
        raise BakeError("kiln did not write every frame; use the add-on that came with this kiln", 3)
    return dict(tracks)

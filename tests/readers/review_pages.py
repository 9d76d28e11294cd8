"""The pages that review_preview.cjs uses, in one folder."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from bakes import HERE, WORK, run
from textured_bake import textured_bake

GROUND = {"name": "ground", "type": "static", "shape": {"type": "plane"}}


def box(name: str, size: float, position: list[float], **more: Any) -> dict[str, Any]:
    return {"name": name, "shape": {"type": "box", "size": [size] * 3}, "position": position, **more}


def yard() -> dict[str, Any]:
    """Seen from the front, nothing hides another thing, but for the screen."""
    bodies = [
        GROUND,
        box("screen", 1, [0, 0.5, 1], type="static"),
        box("hidden", 0.4, [0, 0.2, -1], mass=10, material="red"),
        box("<b>left</b>", 0.4, [-3, 0.2, 0]),
        box("left twin", 0.4, [-2.7, 0.2, 0]),
        box("right & (far)", 0.4, [3, 0.2, 0]),
        box("right twin", 0.4, [3.3, 0.2, 0]),
        box("ceiling", 0.4, [0, 2.6, 0], type="static"),
        box("hung", 0.4, [0, 2.2, 0], mass=100),
        box("lamp", 0.2, [1.5, 2, 0], mass=2),
        box("goal", 0.5, [-1.5, 2.2, 0], trigger=True),
    ]
    pool = {"shape": {"type": "box", "size": [0.5, 0.5, 0.5]}, "position": [1.5, 0.25, 0]}
    return {
        "kiln": 1,
        "time": {"duration": 0.25},
        "materials": {"red": {"colour": [1, 0, 0]}},
        "bodies": bodies,
        "joints": [{"type": "ball", "a": "lamp", "anchor": [1.5, 2.6, 0]}],
        "glue": [{"bodies": "hung", "to": "ceiling", "strength": 6500}],
        "particles": [{"name": "flames", "type": "fire", "position": [-1.5, 0.3, 0], "rate": 2000}],
        "liquids": [{"name": "pool", "spacing": 0.1, "fills": [pool]}],
    }


def slide(speed: float) -> dict[str, Any]:
    near = {"type": "ends_in", "body": "puck", "region": {"centre": [0, 0, 0], "radius": 1}}
    bodies = [GROUND, box("puck", 0.5, [0, 0.25, 0], velocity=[speed, 0, 0]), box("still", 0.5, [0, 0.25, -2])]
    return {"kiln": 1, "time": {"duration": 0.5}, "bodies": bodies, "outcomes": [near]}


def review_pages() -> Path:
    kiln, folder = os.environ["KILN"], Path(tempfile.mkdtemp(dir=WORK.name))

    def written(name: str, scene: dict[str, Any]) -> Path:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(json.dumps(scene))
        return folder / name

    run(kiln, "bake", written("yard.json", yard()), "--forces", "-o", folder / "yard.html")
    run(kiln, "export", textured_bake().cache, "-o", folder / "textured.html")

    run("python3", "-B", HERE.parents[1] / "scripts/make-knight", folder)
    knight = {"import": "knight.gltf", "ragdoll": {"release_time": 0}, "rules": [{"match": "cape", "skip": True}]}
    fall = {"kiln": 1, "time": {"duration": 1}, "solver": {"quality": "draft"}, "bodies": [GROUND, knight]}
    run(kiln, "bake", written("fall.json", fall), "-o", folder / "knight.html")

    test = written("tests/slide.json", slide(0))
    run(kiln, "wedge", test, "-o", folder / "tries", "--vary", "bodies.puck.velocity[0]=0,6", "--forces")
    run(kiln, "golden", "update", test.parent)
    written("tests/slide.json", slide(6))
    check = subprocess.run([kiln, "golden", "check", test.parent, "--keep", folder], capture_output=True, check=False)
    assert check.returncode == 1, check
    return folder

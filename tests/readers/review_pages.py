"""The pages that review_preview.cjs uses, in one folder."""

import base64
import json
import os
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from bakes import HERE, WORK, run
from textured_bake import TILES, png, textured_bake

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


def sign() -> dict[str, Any]:
    """A square with every kind of map. Its colour is read through its second UVs, halved, which leaves the top left."""

    def uri(kind: str, data: bytes) -> str:
        return f"data:{kind};base64,{base64.b64encode(data).decode()}"

    corners = [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)]
    arrays = {
        "POSITION": [(x, y + 0.5, 0) for x, y in corners],
        "TEXCOORD_0": corners,
        "TEXCOORD_1": [(x, 1 - y) for x, y in corners],
        "COLOR_0": [(1, 1, 1)] * 6,
    }
    data = [b"".join(struct.pack(f"<{len(item)}f", *item) for item in array) for array in arrays.values()]
    accessors: list[dict[str, Any]] = [
        {"bufferView": i, "componentType": 5126, "count": 6, "type": f"VEC{len(array[0])}"}
        for i, array in enumerate(arrays.values())
    ]
    accessors[0] |= {"min": [0, 0.5, 0], "max": [1, 1.5, 0]}
    colour = {"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": {"scale": [0.5, 0.5]}}}
    flat = {"index": 1}
    material = {
        "pbrMetallicRoughness": {"baseColorTexture": colour, "metallicRoughnessTexture": flat, "metallicFactor": 0.1},
        "alphaMode": "MASK",
        "emissiveFactor": [0.01, 0.01, 0.01],
        **dict.fromkeys(["normalTexture", "occlusionTexture", "emissiveTexture"], flat),
    }
    return {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_texture_transform"],
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": "sign", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {name: i for i, name in enumerate(arrays)}, "material": 0}]}],
        "materials": [material],
        "textures": [{"source": 0}, {"source": 1}],
        "images": [{"uri": uri("image/png", image)} for image in (TILES, png([[(128, 128, 255)]]))],
        "accessors": accessors,
        "bufferViews": [{"buffer": i, "byteLength": len(part)} for i, part in enumerate(data)],
        "buffers": [{"uri": uri("application/octet-stream", part), "byteLength": len(part)} for part in data],
    }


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
    shape = {"type": "mesh", "file": written("sign.gltf", sign()).name}
    bodies = [GROUND, knight, {"name": "sign", "type": "static", "shape": shape, "position": [5, 0, 0]}]
    fall = {"kiln": 1, "time": {"duration": 1}, "solver": {"quality": "draft"}, "bodies": bodies}
    run(kiln, "bake", written("fall.json", fall), "-o", folder / "knight.html")

    test = written("tests/slide.json", slide(0))
    run(kiln, "wedge", test, "-o", folder / "tries", "--vary", "bodies.puck.velocity[0]=0,6", "--forces")
    run(kiln, "golden", "update", test.parent)
    written("tests/slide.json", slide(6))
    check = subprocess.run([kiln, "golden", "check", test.parent, "--keep", folder], capture_output=True, check=False)
    assert check.returncode == 1, check
    return folder

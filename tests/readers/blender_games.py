"""Runs inside Blender: plays the .glb files of a folder, and decodes its .exr file, with the top row first."""

import json
import sys
from pathlib import Path

import bpy
import numpy

numpy.bool = bool  # the glTF importer of Blender 3.4 uses this name, which Debian's NumPy has dropped


def corners_at(frame: int) -> list[list[float]]:
    """Of every triangle but the ground's, with y up."""
    bpy.context.scene.frame_set(frame)
    shown = [item for item in bpy.context.scene.objects if item.type == "MESH" and item.name != "ground"]
    posed = [item.evaluated_get(bpy.context.evaluated_depsgraph_get()) for item in shown]
    points = [
        item.matrix_world @ item.data.vertices[loop.vertex_index].co for item in posed for loop in item.data.loops
    ]
    return [[x, z, -y] for x, y, z in points]


folder, fps, samples, *names = sys.argv[sys.argv.index("--") + 1 :]
seen = {}
for name in names:
    path = Path(folder) / name
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if path.suffix == ".glb":
        bpy.context.scene.render.fps = int(fps)
        bpy.ops.import_scene.gltf(filepath=str(path))
        seen[name] = [corners_at(frame) for frame in range(int(samples))]
    else:
        image = bpy.data.images.load(str(path))
        image.colorspace_settings.name, image.alpha_mode = "Non-Color", "CHANNEL_PACKED"
        rows = numpy.array(image.pixels[:]).reshape(image.size[1], -1)[::-1]
        seen[name] = {"size": list(image.size), "texels": rows.ravel().tolist()}
(Path(folder) / "blender.json").write_text(json.dumps(seen))

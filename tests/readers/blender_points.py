"""Runs inside Blender: loads shot.glb, shot.pc2 and the PLY sequences of a folder, and writes what it sees as JSON."""

import json
import math
import sys
from pathlib import Path

import bpy
import numpy
from io_mesh_ply import import_ply

numpy.bool = bool  # the glTF importer of Blender 3.4 uses this name, which Debian's NumPy has dropped

folder, fps, samples_per_frame, frames = sys.argv[sys.argv.index("--") + 1 :]
folder, frames = Path(folder), json.loads(frames)


def start_afresh():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = int(fps)


def played(item, offset=0):
    """Its faces, and its vertices in the world at each frame."""
    samples = []
    for frame in frames:
        bpy.context.scene.frame_set(math.floor(frame + offset), subframe=frame % 1)
        now = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
        samples.append([list(now.matrix_world @ vertex.co) for vertex in now.data.vertices])
    return {"faces": [list(face.vertices) for face in item.data.polygons], "samples": samples}


def read_glb():
    start_afresh()
    bpy.ops.import_scene.gltf(filepath=str(folder / "shot.glb"))
    return {item.name: played(item, -frames[0]) for item in bpy.context.scene.objects if item.data.shape_keys}


def read_pc2():
    start_afresh()
    bpy.ops.wm.obj_import(filepath=str(folder / "shot.pc2.obj"))
    (item,) = bpy.context.scene.objects
    cache = item.modifiers.new("cache", "MESH_CACHE")
    cache.cache_format, cache.filepath = "PC2", str(folder / "shot.pc2")
    cache.frame_scale = int(samples_per_frame)
    cache.frame_start = frames[0] * cache.frame_scale
    return played(item)


def read_ply(path):
    """Every property of the vertices, from the importer's parser, and the faces of the mesh that it makes."""
    layout, values, _ = import_ply.read(str(path))
    names = [column.name.decode() for column in layout.specs[0].properties]
    mesh = import_ply.load_ply_mesh(str(path), path.name)
    columns = {name: [row[i] for row in values[b"vertex"]] for i, name in enumerate(names)}
    return {**columns, "faces": [list(face.vertices) for face in mesh.polygons]}


seen = {"glb": read_glb(), "pc2": read_pc2(), "ply": {path.name: read_ply(path) for path in folder.glob("shot*.ply")}}
(folder / "seen.json").write_text(json.dumps(seen))

"""Runs inside Blender: imports a .glb file, and writes each mesh's world matrix at some of Blender's frames as JSON."""

import json
import math
import sys
from pathlib import Path

import bpy
import numpy

numpy.bool = bool  # the importer of Blender 3.4 uses this name, which Debian's NumPy has dropped

glb, fps, frames, output = sys.argv[sys.argv.index("--") + 1 :]
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = int(fps)
bpy.ops.import_scene.gltf(filepath=glb)
meshes = [item for item in scene.objects if item.type == "MESH"]
poses = []
for frame in json.loads(frames):
    scene.frame_set(math.floor(frame), subframe=frame % 1)
    poses.append({item.name: [list(column)[:3] for column in item.matrix_world.col] for item in meshes})
Path(output).write_text(json.dumps({"poses": poses, "meshes": {item.name: item.data.name for item in meshes}}))

"""Runs inside Blender: checks the files that docs/guide/game-engine.md makes."""

import bpy
import numpy
from bpy.types import Object
from mathutils import Vector

numpy.bool = bool  # the glTF importer of Blender 3.4 uses this name, which Debian's NumPy has dropped


def load(path: str, fps: int) -> dict[str, Object]:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = fps
    bpy.ops.import_scene.gltf(filepath=path)
    return {item.name: item for item in bpy.context.scene.objects if item.type == "MESH"}


def points_at(item: Object, frame: int) -> list[Vector]:
    bpy.context.scene.frame_set(frame)
    posed = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [posed.matrix_world @ vertex.co for vertex in posed.data.vertices]


def farthest_move(item: Object, first: int, second: int) -> float:
    return max((a - b).length for a, b in zip(points_at(item, first), points_at(item, second), strict=True))


meshes = load("collapse.glb", 60)
assert sorted(meshes) == ["ground", "pieces"], meshes
pieces = meshes["pieces"]
bones = [bone.name.split("_")[0] for bone in pieces.find_armature().data.bones]
assert bones.count("column") == 40 and bones.count("chips") > 20, bones
assert {"marble", "bronze", "core"} <= {material.name for material in pieces.data.materials}
assert any(node.type == "TEX_IMAGE" for node in bpy.data.materials["marble"].node_tree.nodes)
assert farthest_move(pieces, 0, 10) < 1e-3 and farthest_move(pieces, 30, 90) > 1

flag = load("flag.glb", 24)["flag"]
assert farthest_move(flag, 0, 72) < 1e-6 and farthest_move(flag, 0, 36) > 0.05

"""Runs inside Blender, in the folder where the commands of docs/guide/characters.md have run."""

import bpy
import numpy
from mathutils import Vector

FRAMES = (0, 20, 36, 50, 84)  # he is released at 36


def load(path: str) -> dict[str, bpy.types.Object]:
    """By their names in the file."""
    bpy.ops.import_scene.gltf(filepath=path)
    return {item.name.split(".")[0]: item for item in bpy.context.selected_objects}


def points_of(item: bpy.types.Object, frame: int) -> list[Vector]:
    bpy.context.scene.frame_set(frame)
    posed = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return [posed.matrix_world @ vertex.co for vertex in posed.data.vertices]


def farthest(points: list[Vector], others: list[Vector]) -> float:
    """Of the points from the nearest of the others."""
    gaps = numpy.array(points)[:, None] - numpy.array(others)[None]
    return float(numpy.linalg.norm(gaps, axis=2).min(axis=1).max())


def check_fall() -> None:
    own, baked = load("knight/knight.gltf"), load("knight/fall.glb")
    rig, body, cape = baked["knight"], baked["knight/body"], baked["cape"]
    assert [bone.name for bone in rig.data.bones] == [bone.name for bone in own["rig"].data.bones], "the bones differ"
    for item in (body, cape):
        for slot in item.material_slots:
            assert any(node.type == "TEX_IMAGE" for node in slot.material.node_tree.nodes), "a texture is lost"
    assert farthest(points_of(body, 20), points_of(own["body"], 20)) < 1e-4, "he does not walk as in his file"
    heights = [point.z for point in points_of(body, FRAMES[-1])]
    assert min(heights) > -0.02 and max(heights) < 0.7, f"he ends up between {min(heights)} and {max(heights)} m"

    own["rig"].animation_data.action = bpy.data.actions["bake_knight"]
    for frame in FRAMES:
        assert farthest(points_of(own["body"], frame), points_of(body, frame)) < 1e-4, "his own armature differs"
        collar = points_of(own["cape"], frame)[:15]
        assert farthest(collar, points_of(cape, frame)) < 2e-3, f"the cape has come off by frame {frame}"

    written = load("knight/written_back.glb")
    written["rig"].animation_data.action = bpy.data.actions["bake_" + written["rig"].name]
    for frame in FRAMES:
        assert farthest(points_of(written["body"], frame), points_of(body, frame)) < 1e-4, "his own file differs"


vars(numpy)["bool"] = bool  # the glTF importer of Blender 3.4 uses this name, which Debian's NumPy has dropped
check_fall()

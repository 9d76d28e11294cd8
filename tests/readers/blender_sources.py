"""Runs inside Blender: saves small scenes with its exporters' default settings, for kiln to import."""

import math
import sys
from pathlib import Path

import bpy
import numpy

numpy.bool = bool  # the glTF add-on of Blender 3.4 uses this name, which Debian's NumPy has dropped

FOLDER = Path(sys.argv[sys.argv.index("--") + 1])
EXPORTERS = {
    "obj": lambda path: bpy.ops.wm.obj_export(filepath=path),
    "fbx": lambda path, **options: bpy.ops.export_scene.fbx(filepath=path, **options),
    "glb": lambda path: bpy.ops.export_scene.gltf(filepath=path),
    "stl": lambda path: bpy.ops.export_mesh.stl(filepath=path),
    "ply": lambda path: bpy.ops.export_mesh.ply(filepath=path),
    "dae": lambda path: bpy.ops.wm.collada_export(filepath=path),
}


def cube(name, location):
    bpy.ops.mesh.primitive_cube_add(size=1, location=location)
    bpy.context.object.name = name
    return bpy.context.object


def key(target, attribute, values):
    """At frames 0 and 24, which are at 0 s and 1 s."""
    for frame, value in zip((0, 24), values, strict=True):
        setattr(target, attribute, value)
        target.keyframe_insert(attribute, frame=frame)


def save(name, extensions, **fbx_options):
    bpy.context.scene.frame_start, bpy.context.scene.frame_end = 0, 24
    bpy.context.scene.frame_set(0)
    for extension in extensions:
        EXPORTERS[extension](str(FOLDER / f"{name}.{extension}"), **(fbx_options if extension == "fbx" else {}))
    bpy.ops.wm.read_factory_settings(use_empty=True)


bpy.ops.wm.read_factory_settings(use_empty=True)
cube("cube", (1, 2, 3))
save("cube", EXPORTERS)

cube("mirrored crate", (5, 0, 1)).scale = (-1, 2, 3)
arm = cube("arm", (0, 0, 1))
key(arm, "rotation_euler", [(0, 0, 0), (0, 0, math.pi / 2)])
cube("hand", (2, 0, 0)).parent = arm
key(cube("lift", (0, 9, 0)), "location", [(0, 9, 0), (0, 9, 4)])
save("set", ["fbx", "glb", "dae"])

piston = cube("piston", (0, 0, 0.5))
piston.shape_key_add(name="rest")
out = piston.shape_key_add(name="out")
for point in out.data:
    point.co.x += 1 if point.co.x > 0 else 0
key(out, "value", [0, 1])
# By default the FBX exporter writes only the actions of objects, and leaves out those of shape keys.
save("morph", ["fbx", "glb"], bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False)

piston = cube("piston", (0, 0, 0.5))
bpy.ops.object.armature_add(location=(0, 0, 0.5))
rig = bpy.context.object
piston.vertex_groups.new(name="Bone").add([v.index for v in piston.data.vertices if v.co.x > 0], 1, "REPLACE")
bpy.ops.object.mode_set(mode="EDIT")
rig.data.edit_bones.new("Still").tail = (0, 0, -1)
bpy.ops.object.mode_set(mode="OBJECT")
piston.vertex_groups.new(name="Still").add([v.index for v in piston.data.vertices if v.co.x < 0], 1, "REPLACE")
piston.parent, piston.location = rig, (0, 0, 0)
piston.modifiers.new("skin", "ARMATURE").object = rig
key(rig.pose.bones["Bone"], "location", [(0, 0, 0), (1, 0, 0)])
save("skin", ["fbx", "glb"])

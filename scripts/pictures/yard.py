"""Usage: blender -b --factory-startup -P yard.py -- OUT.blend

A ball that is thrown at a brick wall, and a flag in the wind, set up as the Blender guide says.
"""

import math
import random
import sys
from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.types import Material

sys.path.extend(str(Path(__file__).resolve().parents[1] / folder) for folder in ("blender", "blender/comparison"))

from kiln_blender import settings
from staging import add_body, add_object, assign, mesh_of, new_scene

Colour = tuple[float, float, float]
PIXELS = 256


def painted(paint: Callable[[int, int], Colour]) -> Material:
    image = bpy.data.images.new("paint", PIXELS, PIXELS)
    image.pixels = [value for y in range(PIXELS) for x in range(PIXELS) for value in (*paint(x, y), 1)]
    image.pack()
    material = bpy.data.materials.new("paint")
    material.use_nodes = True
    tree = material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = image
    tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    return material


def bricks(x: int, y: int) -> Colour:
    row = y // 16
    x = (x + 16 * (row % 2)) % PIXELS
    shade = random.Random(PIXELS * row + x // 32).random() / 5
    return (0.8, 0.78, 0.72) if y % 16 < 2 or x % 32 < 2 else (0.55 + shade, 0.25 + shade / 2, 0.18 + shade / 3)


def stripes(x: int, y: int) -> Colour:
    return (0.95, 0.95, 0.95) if (x + y) // 48 % 2 else (0.1, 0.45, 0.5)


def add_wall_and_ball() -> None:
    ground = add_body("ground", (0, 0, -0.1), size=(9, 5, 0.2), type="PASSIVE")
    wall = add_body("wall", (0, 0, 1), size=(3, 0.3, 2))
    wall.data.materials.append(painted(bricks))
    uvs = wall.data.uv_layers.new()
    for loop in wall.data.loops:
        x, y, z = wall.data.vertices[loop.vertex_index].co
        uvs.data[loop.index].uv = ((x + y) / 2.5, z / 2.5)
    core = painted(lambda x, y: (0.9, 0.75, 0.55))
    assign(wall.kiln_fracture, enabled=True, pieces=60, glue_to=ground, inner_material=core)
    ball = add_body("ball", (0, 0, 0), "SPHERE", (0.7, 0.7, 0.7))
    ball.data.materials.append(painted(lambda x, y: (0.25, 0.25, 0.28)))
    bpy.context.preferences.edit.keyframe_new_interpolation_type = "LINEAR"
    for frame, y, held in ((1, 4, True), (9, 1, False)):
        ball.location, ball.rigid_body.kinematic = (0.2, y, 1.3), held
        ball.keyframe_insert("location", frame=frame)
        ball.keyframe_insert("rigid_body.kinematic", frame=frame)


def add_flag() -> None:
    add_object("pole", (2.37, 0, 1.4), mesh_of("CYLINDER", (0.06, 0.06, 2.8)))
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=24, y_subdivisions=16, size=1, location=(3.15, 0, 2.25))
    flag = bpy.context.object
    assign(flag, rotation_euler=(math.pi / 2, 0, 0), scale=(1.5, 1, 1))
    bpy.ops.object.shade_smooth()
    flag.data.materials.append(painted(stripes))
    flag.vertex_groups.new(name="pins").add([v.index for v in flag.data.vertices if v.co.x < -0.49], 1, "REPLACE")
    flag.modifiers.new("Cloth", "CLOTH").settings.vertex_group_mass = "pins"
    flag.modifiers.new("Subdivision", "SUBSURF")
    bpy.ops.object.effector_add(type="WIND", rotation=(0, math.pi / 2, 0.35))
    bpy.context.object.field.strength = 20000


settings.register()
new_scene(14).rigidbody_world.effector_weights.wind = 0
add_wall_and_ball()
add_flag()
bpy.ops.wm.save_as_mainfile(filepath=str(Path(sys.argv[-1]).resolve()))

"""Blender's collision shapes as kiln's."""

import math
from contextlib import AbstractContextManager, nullcontext
from itertools import dropwhile

from bpy.types import Object
from mathutils import Matrix, Vector

from .modifiers import DEFORMING, evaluated_mesh, switched
from .shot import Shot, is_fractured
from .transforms import ROUNDING, Json, numbers, placement, split, tidy

CONE_SIDES = 64
OFF_CENTRE = 0.01  # of the diagonal of the bounds
FROM_MESH = ("CONVEX_HULL", "MESH")

Triangles = list[list[int]]


def mesh_sources(objects: list[Object]) -> AbstractContextManager[None]:
    """Turns off the modifiers that the source Deform leaves out: the first that makes geometry, and all after it."""
    hidden = [
        modifier
        for obj in objects
        if obj.rigid_body.collision_shape in FROM_MESH and obj.rigid_body.mesh_source == "DEFORM"
        if not is_fractured(obj)  # What is cut is what is seen.
        for modifier in dropwhile(
            lambda modifier: modifier.type in DEFORMING, (m for m in obj.modifiers if m.show_viewport)
        )
    ]
    return switched(hidden, on=False)


def read_mesh(obj: Object) -> tuple[list[Vector], Triangles]:
    is_base = obj.rigid_body.mesh_source == "BASE" and obj.rigid_body.collision_shape in FROM_MESH
    with nullcontext(obj.data) if is_base else evaluated_mesh(obj) as mesh:
        if obj.rigid_body.collision_shape in FROM_MESH:
            mesh.calc_loop_triangles()
        return [vertex.co.copy() for vertex in mesh.vertices], [list(face.vertices) for face in mesh.loop_triangles]


def stretched(points: list[Vector], stretch: Matrix, metres: float) -> list[list[float]]:
    return [numbers(stretch @ point, metres) for point in points]


def shape_of(obj: Object, stretch: Matrix, dynamic: bool, shot: Shot) -> Json | None:
    """The shape in the frame of the object's pose, or None if it has no size."""
    kind = obj.rigid_body.collision_shape
    if kind == "COMPOUND":
        return _compound(obj, stretch, dynamic, shot)
    points, triangles = read_mesh(obj)
    if not points:
        return None
    if kind not in FROM_MESH:
        return _primitive(obj, points, stretch, shot)
    dimensions = dimensions_of([stretch @ point for point in points])
    vertices = stretched(points, stretch, shot.metres)
    if kind == "CONVEX_HULL" and dimensions == 3:
        return {"type": "hull", "points": vertices}
    if dimensions < 2 or not triangles:
        return None
    if stretch.determinant() < 0:
        triangles = [triangle[::-1] for triangle in triangles]
    # Blender's meshes have no inside, so a closed one can be a room or a drum.
    return {"type": "mesh", "vertices": vertices, "triangles": triangles} | ({} if dynamic else {"as": "soup"})


def _compound(obj: Object, stretch: Matrix, dynamic: bool, shot: Shot) -> Json | None:
    to_body = stretch.to_4x4() @ obj.matrix_world.inverted_safe()
    parts = []
    for child in shot.parts.get(obj, []):
        pose, child_stretch = split(to_body @ child.matrix_world)
        if shape := shape_of(child, child_stretch, dynamic, shot):
            parts.append({"shape": shape} | placement(pose, shot.metres))
        else:
            shot.notes.add(child.name, "left out of its compound, since its collision shape has no size")
    return {"type": "compound", "parts": parts} if parts else None


def _primitive(obj: Object, points: list[Vector], stretch: Matrix, shot: Shot) -> Json | None:
    kind = obj.rigid_body.collision_shape
    low, high = (Vector([pick(point[axis] for point in points) for axis in range(3)]) for pick in (min, max))
    scale = [column.length for column in stretch.col]
    x, y, z = size = numbers((extent * factor for extent, factor in zip(high - low, scale, strict=True)), shot.metres)
    flat_axes = [axis for axis in range(3) if size[axis] <= ROUNDING * max(size)]
    if len(flat_axes) > 1:
        return None
    if (low + high).length / 2 > OFF_CENTRE * (high - low).length:
        shot.notes.add(obj.name, "as in Blender, the shape is centred on the origin, and the mesh is not; "
                                 "use Set Origin or a Convex Hull")  # fmt: skip
    round_scale = {"BOX": scale[:1], "SPHERE": scale, "CAPSULE": scale}.get(kind, scale[:2])
    if max(round_scale) - min(round_scale) > 1e-3 * max(round_scale):
        shot.notes.add(obj.name, "a round shape cannot be scaled unevenly; it is fitted to the object's dimensions")

    radius = max(x, y) / 2
    if kind == "SPHERE":
        return {"type": "sphere", "radius": max(size) / 2}
    if kind == "CAPSULE":
        length = tidy(z - 2 * radius)
        is_ball = length <= ROUNDING * radius
        return (
            {"type": "sphere", "radius": radius} if is_ball else {"type": "capsule", "radius": radius, "length": length}
        )
    if kind == "BOX":
        return _sheet(size, flat_axes[0]) if flat_axes else {"type": "box", "size": size}
    turns = (2 * math.pi * side / CONE_SIDES for side in range(CONE_SIDES))
    tip = math.copysign(z / 2, stretch[2][2])
    rim = [numbers((radius * math.cos(turn), radius * math.sin(turn), -tip)) for turn in turns]
    if flat_axes == [2]:
        return _fan(rim)
    if kind == "CONE":
        return {"type": "hull", "points": [*rim, [0, 0, tip]]}
    return {"type": "cylinder", "radius": radius, "height": z}


def _sheet(size: list[float], flat_axis: int) -> Json:
    width, depth = (size[axis] / 2 for axis in range(3) if axis != flat_axis)
    corners = [[-width, -depth], [width, -depth], [width, depth], [-width, depth]]
    return _fan([[*corner[:flat_axis], 0, *corner[flat_axis:]] for corner in corners])


def _fan(outline: list[list[float]]) -> Json:
    triangles = [[0, i, i + 1] for i in range(1, len(outline) - 1)]
    return {"type": "mesh", "vertices": outline, "triangles": triangles, "as": "soup"}


def dimensions_of(points: list[Vector]) -> int:
    """0 for a point, 1 for a line, 2 for a plane and 3 for a solid."""
    offsets = [point - points[0] for point in points]
    least = ROUNDING * max(offset.length for offset in offsets)
    for found in range(3):
        farthest = max(offsets, key=lambda offset: float(offset.length))
        if farthest.length <= least:
            return found
        offsets = [offset - offset.project(farthest) for offset in offsets]
    return 3

"""Usage: blender -b -P drape.py -- JOB.json RESULT.json

Blender's part of scripts/benchmark-cloth: bakes its drape as Cloth, and measures the last frame of each bake.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import bmesh
import bpy
from bpy.types import Object
from mathutils import Vector, geometry
from mathutils.bvhtree import BVHTree

sys.path.insert(0, str(Path(__file__).resolve().parent))

from staging import add_object, assign, mesh_of

Json = dict[str, Any]


def in_threes(numbers: list[Any]) -> list[list[Any]]:
    return [numbers[i : i + 3] for i in range(0, len(numbers), 3)]


def add_scenery(ball: Json, gap: float) -> None:
    maker, sphere = bmesh.new(), bpy.data.meshes.new("ball")
    bmesh.ops.create_icosphere(maker, subdivisions=4, radius=ball["shape"]["radius"])
    maker.to_mesh(sphere)
    floor = mesh_of("PLANE", (8, 8, 1))
    for obj in (add_object("ball", ball["position"], sphere), add_object("floor", (0, 0, 0), floor)):
        obj.modifiers.new("Collision", "COLLISION")
        obj.collision.thickness_outer = gap


def add_cloth(bake: Json, thickness: float, last_frame: int) -> Object:
    """All but the distances is at Blender's defaults. Those are 15 mm, which is nearly the size of a triangle here."""
    mesh = bpy.data.meshes.new("sheet")
    mesh.from_pydata(in_threes(bake["first"]), [], in_threes(bake["triangles"]))
    sheet = add_object("sheet", (0, 0, 0), mesh)
    cloth = sheet.modifiers.new("Cloth", "CLOTH")
    cloth.point_cache.frame_end = last_frame
    assign(cloth.collision_settings, use_self_collision=True, self_distance_min=thickness, distance_min=thickness)
    return sheet


def bake_drape(scene: Json, start: Json) -> Json:
    """The time is that of the frames alone."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    shot = bpy.context.scene
    shot.render.fps = scene["time"]["fps"]
    shot.frame_end = 1 + round(scene["time"]["duration"] * shot.render.fps)
    thickness = scene["deformables"][0]["thickness"]
    add_scenery(scene["bodies"][0], thickness)
    sheet = add_cloth(start, thickness, shot.frame_end)
    before = time.process_time()
    for frame in range(1, shot.frame_end + 1):
        shot.frame_set(frame)
    seconds = time.process_time() - before
    vertices = sheet.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.vertices
    return {**start, "seconds": seconds, "last": [value for vertex in vertices for value in vertex.co]}


def measured(bake: Json) -> Json:
    points, triangles = [Vector(point) for point in in_threes(bake["last"])], in_threes(bake["triangles"])
    tree = BVHTree.FromPolygons(points, triangles, all_triangles=True)
    pairs = {(min(pair), max(pair)) for pair in tree.overlap(tree)}
    return {
        "seconds": bake["seconds"],
        "crossings": sum(set(triangles[a]).isdisjoint(triangles[b]) for a, b in pairs),
        "height": sum(point.z for point in points) / len(points),
        "area": sum(geometry.area_tri(*(points[corner] for corner in triangle)) for triangle in triangles),
    }


def main() -> None:
    job_file, result_file = map(Path, sys.argv[sys.argv.index("--") + 1 :])
    job = json.loads(job_file.read_text())
    bakes = job["bakes"]
    bakes[f"Blender {bpy.app.version_string}"] = bake_drape(job["scene"], next(iter(bakes.values())))
    result_file.write_text(json.dumps({name: measured(bake) for name, bake in bakes.items()}))


if __name__ == "__main__":
    main()

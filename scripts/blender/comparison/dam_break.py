"""Runs inside Blender: bakes the dam break of scripts/benchmark-liquid with Mantaflow's defaults, and a mesh."""

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import bpy
from bpy.types import Object


def add_block(size: Sequence[float], fluid_type: str) -> Object:
    """With a corner at the origin."""
    bpy.ops.mesh.primitive_cube_add(size=1, location=[side / 2 for side in size], scale=size)
    bpy.context.object.modifiers.new("fluid", "FLUID").fluid_type = fluid_type
    return bpy.context.object


def main() -> None:
    job_path, result_path = (Path(name) for name in sys.argv[sys.argv.index("--") + 1 :])
    job = json.loads(job_path.read_text())
    bpy.ops.wm.read_factory_settings(use_empty=True)
    flow = add_block(job["column"], "FLOW").modifiers[0].flow_settings
    flow.flow_type = "LIQUID"
    flow.flow_behavior = "GEOMETRY"
    tank = add_block(job["tank"], "DOMAIN")
    domain = tank.modifiers[0].domain_settings
    domain.domain_type = "LIQUID"
    domain.resolution_max = round(max(job["tank"]) / job["spacing"])
    domain.use_mesh = True
    domain.cache_type = "ALL"
    domain.cache_directory = str(job_path.parent / "cache")
    domain.cache_frame_end = job["frames"] + 1

    start = time.process_time()
    bpy.ops.fluid.bake_all()
    seconds = time.process_time() - start
    bpy.context.scene.frame_set(job["frames"] + 1)
    mesh = tank.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    if len(mesh.vertices) <= len(tank.data.vertices):
        raise RuntimeError("Mantaflow made no mesh")
    front = max((tank.matrix_world @ vertex.co).x for vertex in mesh.vertices)
    result_path.write_text(json.dumps({"seconds": seconds, "front": front}))


main()

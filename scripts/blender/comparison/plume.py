"""Runs inside Blender: bakes the plume of scripts/benchmark-air with Mantaflow's defaults."""

import array
import json
import sys
import time
from pathlib import Path

import bpy
from bpy.types import Object


def add_cube(side: float, fluid_type: str) -> Object:
    bpy.ops.mesh.primitive_cube_add(size=side)
    bpy.context.object.modifiers.new("fluid", "FLUID").fluid_type = fluid_type
    return bpy.context.object


def main() -> None:
    job_path, result_path = (Path(name) for name in sys.argv[sys.argv.index("--") + 1 :])
    job = json.loads(job_path.read_text())
    bpy.ops.wm.read_factory_settings(use_empty=True)
    flow = add_cube(job["source"], "FLOW").modifiers[0].flow_settings
    flow.flow_type = "SMOKE"
    flow.flow_behavior = "INFLOW"
    flow.volume_density = 1
    room = add_cube(job["side"], "DOMAIN")
    domain = room.modifiers[0].domain_settings
    domain.domain_type = "GAS"
    domain.resolution_max = job["resolution"]
    domain.use_collision_border_bottom = True
    domain.cache_type = "ALL"
    domain.cache_directory = str(job_path.parent / "cache")
    domain.cache_frame_end = job["frames"]  # a gas takes a step for its first frame too

    start = time.process_time()
    bpy.ops.fluid.bake_all()
    seconds = time.process_time() - start
    bpy.context.scene.frame_set(job["frames"])
    grid = room.evaluated_get(bpy.context.evaluated_depsgraph_get()).modifiers[0].domain_settings.density_grid
    density = array.array("f", [0]) * len(grid)
    grid.foreach_get(density)
    if not any(density):
        raise RuntimeError("Mantaflow made no smoke")
    result_path.write_text(json.dumps({"seconds": seconds, "smoky": len(density) - density.count(0)}))


main()

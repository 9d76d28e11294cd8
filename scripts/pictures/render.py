"""Runs inside Blender: renders one frame of a bake on a plain floor, for scripts/make-pictures."""

import argparse
import math
import os
import sys
from collections.abc import Sequence

import bpy
import numpy
from bpy.types import Material, Object
from mathutils import Vector

SAMPLES = 24
SKY = (0.55, 0.68, 0.88, 1)
FLOOR = (0.10, 0.11, 0.13, 1)
WATER = (0.02, 0.17, 0.38, 1)
SAND = (0.62, 0.43, 0.19, 1)
CABLE = (0.03, 0.03, 0.04, 1)
PALETTE = ((0.69, 0.37, 0.10, 1), (0.08, 0.20, 0.41, 1), (0.58, 0.06, 0.04, 1), (0.70, 0.65, 0.55, 1))
DUST = (0.80, 0.70, 0.56, 1)
SOOT = (0.35, 0.34, 0.33, 1)
DUST_THICKNESS = 9  # extinction in a metre, at a density of 1
SOOT_THICKNESS = 3
FLAME_BRIGHTNESS = 45
FLAME_KELVINS = (950, 2100)  # the glow rises between these, so that cooler smoke is not all red
DUSK = 0.06  # the share of daylight in which a fire is shown


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Points and directions are in metres, with y up.")
    parser.add_argument("picture", help="the .png file to write")
    parser.add_argument("bake", help="a glTF file from kiln, or a .blend file")
    parser.add_argument("--frame", type=int, default=0)
    parser.add_argument("--liquid", help="a .ply file of a liquid's surface")
    parser.add_argument("--look", choices=("blue", "clear", "sand"), default="blue", help="of that surface")
    parser.add_argument("--foam", help="a .ply file of particles, which are drawn as white balls")
    parser.add_argument("--foam-radius", type=float, default=0.003)
    parser.add_argument("--volume", help="a .vdb file from kiln, of a scene in metres with y up")
    parser.add_argument("--volume-look", choices=("dust", "fire"), default="dust", help="a fire is shown at dusk")
    parser.add_argument("--glass", help="a body that is drawn as glass")
    parser.add_argument("--line", nargs=4, metavar=("X", "Y", "Z", "BODY"), help="draw a rope joint")
    parser.add_argument("--no-floor", action="store_true", help="for a bake that shows its own")
    parser.add_argument("--eye", nargs=3, type=float, required=True)
    parser.add_argument("--target", nargs=3, type=float, required=True)
    parser.add_argument("--sun", nargs=3, type=float, default=(-1.5, 3, 2), help="the direction towards it")
    parser.add_argument("--lens", type=float, default=50, help="in millimetres")
    parser.add_argument("--samples", type=int, default=SAMPLES, help="for each pixel")
    parser.add_argument("--size", nargs=2, type=int, default=(800, 400))
    return parser.parse_args(sys.argv[sys.argv.index("--") + 1 :])


def z_up(point: Sequence[float]) -> Vector:
    return Vector((point[0], -point[2], point[1]))


def paint(colour: Sequence[float], roughness: float) -> Material:
    material = bpy.data.materials.new("paint")
    material.use_nodes = True
    inputs = material.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = colour
    inputs["Roughness"].default_value = roughness
    inputs["Specular"].default_value = 1 - roughness
    return material


def add_aimed(data: object, location: Vector, direction: Vector) -> Object:
    item = bpy.data.objects.new("aimed", data)
    item.location = location
    item.rotation_euler = direction.to_track_quat("-Z", "Y").to_euler()
    bpy.context.scene.collection.objects.link(item)
    return item


def load_bake(path: str) -> None:
    """Loads the bodies, without the bake's own ground, lights and colliders."""
    if path.endswith(".blend"):
        bpy.ops.wm.open_mainfile(filepath=path)
        meshes = [item for item in bpy.context.scene.objects if item.type == "MESH"]
        for index, item in enumerate(meshes):
            if not item.data.materials:
                item.data.materials.append(paint(PALETTE[index % len(PALETTE)], 0.5))
    else:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        vars(numpy)["bool"] = bool  # the glTF importer of Blender 3.4 uses this name, which Debian's NumPy has dropped
        bpy.ops.import_scene.gltf(filepath=path)
    for item in bpy.context.scene.objects:
        is_collider = item.name.startswith(("UCX_", "UBX_", "USP_", "UCP_"))
        item.hide_render |= item.type == "LIGHT" or item.name.split("/")[-1] in ("ground", "floor") or is_collider


def clear(colour: Sequence[float], index: float) -> Material:
    """It casts no shadow, which stands in for the light that would be focused through it."""
    material = paint(colour, 0.02)
    nodes, links = material.node_tree.nodes, material.node_tree.links
    surface = nodes["Principled BSDF"]
    surface.inputs["Transmission"].default_value = 1
    surface.inputs["IOR"].default_value = index
    mix = nodes.new("ShaderNodeMixShader")
    links.new(nodes.new("ShaderNodeLightPath").outputs["Is Shadow Ray"], mix.inputs[0])
    links.new(surface.outputs[0], mix.inputs[1])
    links.new(nodes.new("ShaderNodeBsdfTransparent").outputs[0], mix.inputs[2])
    links.new(mix.outputs[0], nodes["Material Output"].inputs["Surface"])
    return material


def grainy(colour: Sequence[float]) -> Material:
    material = paint(colour, 1)
    nodes, links = material.node_tree.nodes, material.node_tree.links
    noise, bump = nodes.new("ShaderNodeTexNoise"), nodes.new("ShaderNodeBump")
    noise.inputs["Scale"].default_value = 350
    bump.inputs["Distance"].default_value = 0.002
    links.new(nodes.new("ShaderNodeNewGeometry").outputs["Position"], noise.inputs["Vector"])
    links.new(noise.outputs["Fac"], bump.inputs["Height"])
    links.new(bump.outputs["Normal"], nodes["Principled BSDF"].inputs["Normal"])
    return material


def add_ply(path: str) -> Object:
    bpy.ops.import_mesh.ply(filepath=path)
    bpy.context.object.rotation_euler = (math.pi / 2, 0, 0)
    return bpy.context.object


def add_liquid(path: str, look: str) -> None:
    looks = {"blue": paint(WATER, 0.12), "clear": clear((0.55, 0.8, 1, 1), 1.33), "sand": grainy(SAND)}
    add_ply(path).data.materials.append(looks[look])
    bpy.ops.object.shade_smooth()


def add_foam(path: str, radius: float) -> None:
    points = add_ply(path)
    points.instance_type = "VERTS"
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=1, radius=radius)
    bpy.context.object.data.materials.append(paint((0.9, 0.9, 0.9, 1), 0.4))
    bpy.context.object.parent = points


def smoky(is_fire: bool) -> Material:
    material = bpy.data.materials.new("air")
    material.use_nodes = True
    nodes, links = material.node_tree.nodes, material.node_tree.links
    nodes.remove(nodes["Principled BSDF"])
    shader = nodes.new("ShaderNodeVolumePrincipled")  # it reads the grids `density` and `temperature`
    shader.inputs["Color"].default_value = SOOT if is_fire else DUST
    shader.inputs["Density"].default_value = SOOT_THICKNESS if is_fire else DUST_THICKNESS
    if is_fire:
        temperature, glow = nodes.new("ShaderNodeAttribute"), nodes.new("ShaderNodeMapRange")
        temperature.attribute_name = "temperature"
        glow.interpolation_type = "SMOOTHSTEP"
        glow.inputs["From Min"].default_value, glow.inputs["From Max"].default_value = FLAME_KELVINS
        glow.inputs["To Max"].default_value = FLAME_BRIGHTNESS
        links.new(temperature.outputs["Fac"], glow.inputs["Value"])
        links.new(glow.outputs["Result"], shader.inputs["Blackbody Intensity"])
    shader.inputs["Temperature"].default_value = 1  # a factor on the grid, which is in kelvins
    links.new(shader.outputs[0], nodes["Material Output"].inputs["Volume"])
    return material


def add_volume(path: str, is_fire: bool) -> None:
    volume = bpy.data.volumes.new("air")
    volume.filepath = os.path.abspath(path)
    if not volume.grids.load():
        raise RuntimeError(f"cannot read {path}: {volume.grids.error_message}")
    volume.materials.append(smoky(is_fire))
    item = bpy.data.objects.new("air", volume)
    item.rotation_euler = (math.pi / 2, 0, 0)
    bpy.context.scene.collection.objects.link(item)
    bpy.context.scene.cycles.volume_bounces = 0 if is_fire else 2  # pale dust owes its colour to them
    bpy.context.scene.cycles.volume_step_rate = 1 if is_fire else 2  # in cells


def add_cable(start: Vector, end: Vector) -> None:
    rotation = (end - start).to_track_quat("Z", "Y").to_euler()
    bpy.ops.mesh.primitive_cylinder_add(
        radius=0.025, depth=(end - start).length, location=(start + end) / 2, rotation=rotation
    )
    bpy.context.object.data.materials.append(paint(CABLE, 0.5))


def add_stage(towards_sun: Vector, has_floor: bool, daylight: float) -> None:
    if has_floor:
        bpy.ops.mesh.primitive_plane_add(size=4000)
        bpy.context.object.data.materials.append(paint(FLOOR, 1))
    world = bpy.context.scene.world = bpy.data.worlds.new("sky")
    world.use_nodes = True
    world.node_tree.nodes["Background"].inputs["Color"].default_value = SKY
    world.node_tree.nodes["Background"].inputs["Strength"].default_value = 0.7 * daylight
    sun = bpy.data.lights.new("sun", "SUN")
    sun.energy = 3.2 * daylight
    sun.color = (1, 0.93, 0.82)
    sun.angle = math.radians(3)
    add_aimed(sun, Vector(), -towards_sun)


def render(path: str, size: Sequence[int], bounces: int, samples: int) -> None:
    scene = bpy.context.scene
    scene.render.engine = "CYCLES"
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.render.resolution_percentage = 100
    scene.render.filepath = path
    scene.view_settings.view_transform = "Standard"
    scene.cycles.seed = 1
    scene.cycles.samples = samples
    scene.cycles.max_bounces = bounces
    scene.cycles.caustics_reflective = False
    scene.cycles.caustics_refractive = False
    scene.cycles.use_denoising = False  # Debian's Blender has no denoiser
    bpy.ops.render.render(write_still=True)


def main() -> None:
    options = parse_arguments()
    load_bake(options.bake)
    scene = bpy.context.scene
    scene.frame_set(options.frame)
    if options.liquid:
        add_liquid(options.liquid, options.look)
    if options.foam:
        add_foam(options.foam, options.foam_radius)
    is_fire = bool(options.volume) and options.volume_look == "fire"
    if options.volume:
        add_volume(options.volume, is_fire)
    if options.glass:
        scene.objects[options.glass].data.materials[0] = clear((1, 1, 1, 1), 1.1)
    if options.line:
        *anchor, body = options.line
        add_cable(z_up([float(each) for each in anchor]), scene.objects[body].matrix_world.translation)
    add_stage(z_up(options.sun), not options.no_floor, DUSK if is_fire else 1)
    camera = bpy.data.cameras.new("camera")
    camera.lens = options.lens
    camera.clip_start = 0.01
    camera.clip_end = 5000
    scene.camera = add_aimed(camera, z_up(options.eye), z_up(options.target) - z_up(options.eye))
    render(options.picture, options.size, 10 if options.glass or options.look == "clear" else 2, options.samples)


main()

"""An object's Cloth as a kiln scene. As in Blender, each cloth is simulated alone, and pushes nothing back."""

from collections.abc import Container
from dataclasses import dataclass

from bpy.types import Object, Scene
from mathutils import Matrix

from . import cloth_cache
from .animation import animated_paths
from .cloth_fields import ClothFields
from .fabric import FRAMES_IN_A_SECOND, Fabric
from .messages import BakeError, Job, Notes, Progress
from .modifiers import around, differs_in_renders, evaluated_mesh, modifier_of, switched
from .presence import present
from .recording import Recording, frame_rate
from .shot import ancestors, body_name
from .surfaces import Surface
from .transforms import Json, numbers, tidy

MESH_FILE = "cloth.obj"
FRICTION_UNIT = 0.01


@dataclass
class ClothExport:
    """It holds no reference into Blender, since an undo would void that."""

    name: str
    document: Json
    mesh: str  # the text of MESH_FILE. From a file, kiln keeps the vertices' numbers.
    frames: range
    matrices: list[Matrix]  # the object's, on each frame
    notes: list[str]


def cloths_of(scene: Scene, notes: Notes) -> list[Object]:
    """Those that kiln bakes, each after any that it collides with or hangs from."""
    waiting, shown = [], set(present())
    for obj in sorted(scene.objects, key=lambda obj: str(obj.name_full)):
        if not scene.kiln_cloth or not cloth_cache.has_cloth_on(obj):
            continue
        if reason := cloth_cache.hindrance(obj) or (obj not in shown and "it is disabled in viewports"):
            notes.add(obj.name, f"its cloth is left to Blender, since {reason}")
        else:
            _check(scene, obj)
            waiting.append(obj)
    needs = {obj: {*_colliders_of(obj), *ancestors(obj)} for obj in waiting}
    ordered = []
    while waiting:
        ordered.append(next((obj for obj in waiting if needs[obj].isdisjoint(waiting)), waiting[0]))
        waiting.remove(ordered[-1])
        for other in sorted(other.name for other in needs[ordered[-1]].intersection(waiting)):
            notes.add(ordered[-1].name, f'it is baked first, so it does not give way to "{other}"')
    return ordered


def export_cloth(scene: Scene, obj: Object, ignored: Container[Object], quality: str) -> Job[ClothExport]:
    """Call it with all Cloth modifiers off. It changes the current frame."""
    cloth = modifier_of(obj, "CLOTH")
    colliders = [collider for collider in _colliders_of(obj) if collider not in ignored]
    below = [modifier for other in colliders for modifier in around(modifier_of(other, "COLLISION"))[1]]
    frames = _frames(scene, obj)
    with switched([*around(cloth)[1], *below], on=False):
        scene.frame_set(frames[0])
        clock = Recording(scene, frames, tidy(cloth.settings.time_scale) * frame_rate(scene) / FRAMES_IN_A_SECOND, 1)
        clock.watch([scene], ("gravity", "use_gravity"))
        clock.watch([obj], (cloth.settings.path_from_id(), cloth.collision_settings.path_from_id()))
        clock.watch(colliders, ("collision.",))
        sheet = Surface(obj)
        if not sheet.has_area:
            raise BakeError(f'"{obj.name}": the cloth has no area; give it faces and a size, or turn its Cloth off')
        with evaluated_mesh(obj) as mesh:
            fabric = Fabric(cloth, mesh, clock.notes)
        fields = ClothFields(clock, fabric)
        obstacles = []
        for surface in map(Surface, colliders):
            if surface.has_area:
                obstacles.append(surface)
            else:
                clock.notes.add(surface.obj.name, "cloth does not collide with it, since it starts with no area")
        _note_instances(obj, clock.notes)
        for frame in frames:
            scene.frame_set(frame)
            clock.record()
            fields.record()
            for surface in (sheet, *obstacles):
                surface.record(frame)
            yield Progress(f"reading {obj.name}, frame {frame} of {frames[-1]}")
        scene.frame_set(frames[0])
        gravity = numbers(scene.gravity, cloth.settings.effector_weights.gravity * scene.use_gravity)
        document = clock.settings(gravity, quality) | _contents(clock, fabric, fields, sheet, obstacles)
    clock.note_unused_animation()
    return ClothExport(obj.name, document, _obj_text(sheet), frames, sheet.matrices, clock.notes.lines())


def _contents(clock: Recording, fabric: Fabric, fields: ClothFields, sheet: Surface, obstacles: list[Surface]) -> Json:
    name = body_name(sheet.obj)
    damping = tidy(fabric.air_damping() + fields.damping())
    own_friction = tidy(fabric.cloth.collision_settings.self_friction * FRICTION_UNIT)
    materials: Json = {}
    bodies: list[Json] = []
    for surface in obstacles:
        other = body_name(surface.obj)
        materials[other] = {"friction": tidy(surface.obj.collision.cloth_friction * FRICTION_UNIT)}
        bodies.append({"name": other, "material": other} | surface.body(surface.triangles, clock))
    pins = fabric.pins()
    if held := {point for pin in pins for point in pin["points"]}:
        # The faces around the pins, moving as they would with no Cloth, whatever it is that moves them.
        guide = sheet.body([face for face in sheet.triangles if not held.isdisjoint(face)], clock)
        if guide["type"] != "static":
            bodies.append({"name": f"{name} (pins)", "groups": "none", "collides_with": []} | guide)
            pins = [pin | {"body": bodies[-1]["name"]} for pin in pins]
    margin = min((surface.obj.collision.thickness_outer for surface in obstacles), default=0)
    shape = {"type": "mesh", "file": MESH_FILE}
    return {
        "materials": materials | {name: {"friction": own_friction, "linear_damping": damping}},
        "material_pairs": [{"a": name, "b": other} | material for other, material in materials.items()],
        "bodies": bodies,
        "deformables": [
            {"name": name, "shape": shape, "material": name, "pins": pins} | fabric.keys(margin) | fields.keys()
        ],
        "forces": fields.forces(),
    }


def _frames(scene: Scene, obj: Object) -> range:
    cache = modifier_of(obj, "CLOTH").point_cache
    return range(cache.frame_start, min(cache.frame_end, scene.frame_end) + 1)


def _check(scene: Scene, obj: Object) -> None:
    cloth = modifier_of(obj, "CLOTH")
    if len(_frames(scene, obj)) < 2:
        raise BakeError(f'"{obj.name}": the cloth has no frames; under Cloth > Cache, put Simulation Start before '
                        "End, and before the end of the scene")  # fmt: skip
    if cloth.settings.time_scale <= 0:
        raise BakeError(f'"{obj.name}": the Speed Multiplier of its cloth is 0; raise it')
    if not animated_paths(obj).isdisjoint(cloth.path_from_id(name) for name in cloth_cache.SWITCHES):
        raise BakeError(f'"{obj.name}": its Cloth modifier is switched by keys or a driver; remove them, and set '
                        "Simulation Start under Cloth > Cache")  # fmt: skip
    if modifier := next(filter(differs_in_renders, around(cloth)[0]), None):
        raise BakeError(f'"{obj.name}": "{modifier.name}" gives renders other vertices than the viewport, so the bake '
                        "would not play in them; make the two alike, or move it below Cloth")  # fmt: skip


def _colliders_of(obj: Object) -> list[Object]:
    collisions = modifier_of(obj, "CLOTH").collision_settings
    others = present(collisions.collection) if collisions.use_collision else []
    return [other for other in others if other != obj and _collides(other)]


def _collides(obj: Object) -> bool:
    modifier = modifier_of(obj, "COLLISION")
    return bool(obj.type == "MESH" and modifier and modifier.show_viewport and obj.collision.use)


def _note_instances(obj: Object, notes: Notes) -> None:
    collisions = modifier_of(obj, "CLOTH").collision_settings
    for other in present(collisions.collection) if collisions.use_collision else []:
        if other.instance_collection and any(map(_collides, other.instance_collection.all_objects)):
            notes.add(other.name, "cloth does not collide with an instance of a collection; make it real")


def _obj_text(sheet: Surface) -> str:
    points = sheet.points(0, range(sheet.count), sheet.matrices[0])
    lines = [f"v {x} {y} {z}" for x, y, z in points] + [f"f {a + 1} {b + 1} {c + 1}" for a, b, c in sheet.triangles]
    return "\n".join(lines) + "\n"

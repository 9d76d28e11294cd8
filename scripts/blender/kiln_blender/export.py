"""A Blender scene as a kiln scene."""

from dataclasses import dataclass

from bpy.types import Scene

from . import originals, settings
from .bodies import NOT_FRACTURED, ActiveBody, Bodies
from .fields import Fields, has_field
from .fracture import Whole, shared_out
from .joints import joints_of
from .messages import BakeError, Job, Notes, Progress
from .recording import frame_kept
from .scene_text import scene_text
from .shapes import mesh_sources
from .shot import Shot, members
from .transforms import Json, numbers

DEFAULT_GRAVITY = [0, 0, -9.81]


@dataclass
class Export:
    document: Json
    frames: range
    metres: float
    actives: dict[str, ActiveBody]  # by the name of the body
    wholes: dict[str, Whole]  # by the stem of the pieces' names
    notes: list[str]

    def text(self) -> str:
        return scene_text(self.document)


class NothingMoves(BakeError):
    def __init__(self, reason: str, notes: list[str]) -> None:
        super().__init__("\n".join([reason, *notes]))
        self.notes = notes


def export(scene: Scene, quality: str) -> Job[Export]:
    """Reads the user's own set-up, also from under a bake, and leaves the scene as it was."""
    settings.register()
    world = scene.rigidbody_world
    rigid = [obj for obj in members(world.collection) if obj.rigid_body] if world else []
    if not rigid:
        notes = Notes()
        for obj in filter(settings.wants_fracture, scene.objects):
            notes.add(obj.name, NOT_FRACTURED)
        reason = f'the scene "{scene.name}" has no rigid bodies; add some with Object > Rigid Body'
        raise NothingMoves(reason, notes.lines())
    with frame_kept(scene), originals.uncovered(scene), mesh_sources(rigid):
        scene.frame_set(world.point_cache.frame_start)
        shot = Shot(scene)
        bodies, fields = Bodies(shot), Fields(shot, scene, "rigidbody_world.effector_weights", shot.metres)
        for frame in shot.frames:
            scene.frame_set(frame)
            shot.record()
            bodies.record()
            fields.record()
            yield Progress(f"reading frame {frame} of {shot.frames[-1]}")
        scene.frame_set(shot.frames[0])
        for obj in shot.bodies:
            bodies.add(obj)
            yield Progress(f"reading {obj.name}")
        bodies.finish_fractures()
        if not bodies.moving():
            reason = "no body can move; make one Active, with Dynamic on and Animated off"
            raise NothingMoves(reason, shot.notes.lines())
        document = _settings(shot, quality) | {
            "materials": bodies.materials,
            "material_pairs": bodies.material_pairs(),
            "shapes": bodies.shapes,
            "bodies": list(bodies.entries.values()),
            "joints": joints_of(shot, bodies),
            "forces": _forces(fields, bodies),
        }
        shot.note_unused_animation()
        return Export(document, shot.frames, shot.metres, bodies.actives, bodies.wholes, shot.notes.lines())


def _forces(fields: Fields, bodies: Bodies) -> list[Json]:
    moving = bodies.moving()
    moved = [obj for obj in moving if not has_field(obj)]  # No field moves a body that has one of its own.
    unbroken = [obj for obj in moved if "fracture" not in bodies.entries[obj]]
    scope = {"bodies": [bodies.pattern(obj) for obj in unbroken]} if unbroken != moving else {}
    given = fields.forces()
    forces = [force | scope for force in given] if unbroken else []
    for obj in (obj for obj in moved if obj not in unbroken):
        forces += [shared_out(force, bodies.entries[obj]) | {"bodies": bodies.pattern(obj)} for force in given]
    return forces


def _settings(shot: Shot, quality: str) -> Json:
    scene, weights = shot.scene, shot.scene.rigidbody_world.effector_weights
    gravity = scene.gravity * (weights.gravity * weights.all * scene.use_gravity)
    if shot.metres != 1 and numbers(gravity) == DEFAULT_GRAVITY:
        shot.notes.add(scene.name, f"as in Blender, Unit Scale makes gravity {9.81 * shot.metres:.4g} m/s²; "
                                   "for the Earth's, type -9.81 m/s² into Gravity")  # fmt: skip
    if scene.frame_end > shot.frames[-1]:
        shot.notes.add(scene.name, f"the bake ends at frame {shot.frames[-1]}, before the scene does; "
                                   "raise End under Rigid Body World > Cache")  # fmt: skip
    return shot.settings(numbers(gravity, shot.metres), quality)

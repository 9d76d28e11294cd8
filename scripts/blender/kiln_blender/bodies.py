"""Blender's rigid bodies as kiln's bodies, with the shapes and materials that they share."""

import json
import math
from dataclasses import dataclass

from bpy.types import Object
from mathutils import Matrix, Vector

from .animation import blends_other_curves, changing
from .fracture import INNER, Whole, piece_stem
from .messages import BakeError
from .settings import wants_fracture
from .shapes import read_mesh, shape_of, stretched
from .shot import Shot, ancestors, body_name, is_fractured, is_simulated
from .transforms import Json, alike, placement, split, tidy

FULL_DAMPING = 1000.0  # 1/s; Blender's damping of 1 has no finite rate
MOST_FRICTION = 10.0  # Blender's limit on the product
DEFAULT_MARGIN = 0.04
DEFAULT_SLEEP_SPEEDS = (0.4, 0.5)
NOT_FRACTURED = "it is not fractured; that takes an Active rigid body which is simulated, and is no compound"


@dataclass
class ActiveBody:
    """An object that kiln will move. It holds no reference into Blender, since an undo would void that."""

    name: str
    stretches: list[Matrix]  # for each frame, or one for all


class Bodies:
    """Call `record` on each frame, and then `add` for each body with the scene back on its first frame."""

    def __init__(self, shot: Shot) -> None:
        self.shot = shot
        self.entries: dict[Object, Json] = {}
        self.actives: dict[str, ActiveBody] = {}
        self.wholes: dict[str, Whole] = {}  # by the stem of the pieces' names
        self.shapes: Json = {}
        self.materials: Json = {}
        self._shared_names: dict[str, str] = {}
        self._deformed: dict[Object, list[list[Vector]]] = {
            obj: [] for obj in shot.bodies if obj.rigid_body.collision_shape == "MESH" and obj.rigid_body.use_deform
        }

    def record(self) -> None:
        for obj, samples in self._deformed.items():
            points = read_mesh(obj)[0]
            samples.append(samples[-1] if samples and points == samples[-1] else points)

    def add(self, obj: Object) -> None:
        shot, body = self.shot, obj.rigid_body
        poses, stretches = map(list, zip(*map(split, shot.matrices(obj)), strict=True))
        if all(alike(stretches[0], stretch) for stretch in stretches):
            stretches = stretches[:1]
        release = self._release(obj)
        dynamic = release is not None
        stretch = stretches[min(release or 0, len(stretches) - 1)]
        whole = Whole.of(obj, poses[0], stretch, shot) if dynamic and is_fractured(obj) else None
        shape = whole.shape(shot.metres) if whole else shape_of(obj, stretch, dynamic, shot)
        if shape is None:
            reason = "it has no child with a shape" if body.collision_shape == "COMPOUND" else "its shape has no size"
            shot.notes.add(obj.name, f"left out, since {reason}")
            return
        shape |= self._deformation(obj, stretches, dynamic)

        entry: Json = {"name": piece_stem(obj) if whole else body_name(obj)} | self._motion(obj, poses, release)
        if "deform" in shape:
            entry["type"] = "kinematic"
        entry["shape"] = self._share(self.shapes, obj, shape)
        entry["material"] = self._share(self.materials, obj, self._material(obj))
        groups = [f"collection {i + 1}" for i, on in enumerate(body.collision_collections) if on]
        entry |= {"groups": groups or "none", "collides_with": groups}
        if whole:
            entry |= {"mass": tidy(body.mass), "fracture": whole.keys(obj, shot)}
            self.wholes[entry["name"]] = whole
            self.materials[INNER] = {"friction": 0, "restitution": 0}  # It only tells the cut faces apart.
        elif dynamic:
            entry |= {"mass": tidy(body.mass), "centre_of_mass": [0, 0, 0]}
            self.actives[entry["name"]] = ActiveBody(obj.name, stretches)
            if blends_other_curves(obj.animation_data):
                shot.notes.add(obj.name, "the other curves of its action now play at full influence, and replace "
                                         "the NLA's; push the action down")  # fmt: skip
        self.entries[obj] = entry
        self._note_tuning(obj)

    def pattern(self, obj: Object) -> str:
        """What chooses the object's body, or all its pieces."""
        name: str = self.entries[obj]["name"]
        return f"{name}_*" if name in self.wholes else name

    def moving(self) -> list[Object]:
        return [obj for obj, entry in self.entries.items() if "mass" in entry]

    def finish_fractures(self) -> None:
        """Call it once all bodies are added."""
        for obj in filter(wants_fracture, self.shot.scene.objects):
            fracture, base = self.entries.get(obj, {}).get("fracture"), obj.kiln_fracture.glue_to
            if fracture is None:
                self.shot.notes.add(obj.name, NOT_FRACTURED)
            elif base and "glue" in fracture:
                if base not in self.entries or base == obj:
                    raise BakeError(f'"{obj.name}": Glue To must be another rigid body; choose one, or clear it')
                fracture["glue"]["to"] = self.pattern(base)

    def material_pairs(self) -> list[Json]:
        """Blender multiplies the values of two bodies even if they are equal, and kiln must be told so."""
        return [
            {"a": name, "b": name, "friction": tidy(min(material["friction"] ** 2, MOST_FRICTION)),
             "restitution": tidy(material["restitution"] ** 2)}
            for name, material in self.materials.items()
        ]  # fmt: skip

    def _share(self, table: Json, obj: Object, value: Json) -> str:
        """Names a shape or a material after the first object that has it."""
        name = self._shared_names.setdefault(json.dumps(value), body_name(obj))
        table[name] = value
        return name

    def _release(self, obj: Object) -> int | None:
        """The frame from which the physics moves the body, if it ever does."""
        animated = self.shot.values(obj, "rigid_body.kinematic")
        enabled = self.shot.values(obj, "rigid_body.enabled")
        # A frame's settings rule the step that leads up to it.
        free = [on and not held for on, held in zip(enabled[1:], animated[1:], strict=True)]
        if obj.rigid_body.type == "PASSIVE" or not any(free):
            return None
        release = free.index(True)
        if not all(free[release:]):
            self.shot.notes.add(obj.name, "Animated or Dynamic takes the body back from the physics, and is left out "
                                          "there; once a body is free it stays free")  # fmt: skip
        return release

    def _motion(self, obj: Object, poses: list[Matrix], release: int | None) -> Json:
        shot, body = self.shot, obj.rigid_body
        start = placement(poses[0], shot.metres)
        if release == 0:
            return start | ({"asleep": True} if body.use_deactivation and body.use_start_deactivated else {})
        places = [start]
        animated = shot.values(obj, "rigid_body.kinematic")
        for index in range(1, len(poses) if release is None else min(release + 1, len(poses))):
            places.append(placement(poses[index], shot.metres) if animated[index] else places[-1])
        if len(poses) > 1 and not any(animated) and release is None:
            shot.notes.add(obj.name, "it moves, but Animated is off, so as in Blender it collides where it starts")
        targets = [getattr(constraint, "target", None) for constraint in obj.constraints if not constraint.mute]
        if any(leader and is_simulated(leader) for leader in (*ancestors(obj), *targets)):
            shot.notes.add(obj.name, "it follows a simulated body, and does not collide where that takes it; "
                                     "use a Compound Parent or a Fixed constraint")  # fmt: skip
        motion: Json = {"type": "static"} | start
        if any(place != start for place in places):
            keys = [{"time": shot.time(index)} | places[index] for index in changing(places)]
            motion = {"type": "kinematic", "keys": keys}
        return motion if release is None else motion | {"type": "kinematic", "release_time": shot.time(release)}

    def _deformation(self, obj: Object, stretches: list[Matrix], dynamic: bool) -> Json:
        shot = self.shot
        samples = self._deformed.get(obj, [])
        deforms = any(sample is not samples[0] for sample in samples)
        if not deforms and len(stretches) == 1:
            return {}
        if dynamic or obj.rigid_body.collision_shape != "MESH":
            shot.notes.add(obj.name, "its collision shape keeps one size and form; only a Mesh shape that the physics "
                                     "never moves can deform or follow an animated scale")  # fmt: skip
            return {}
        samples = samples or [read_mesh(obj)[0]] * len(shot.frames)
        if any(len(sample) != len(samples[0]) for sample in samples):
            shot.notes.add(obj.name, "Deforming is left out, since the number of vertices changes")
            return {}
        states = [(sample, stretches[min(index, len(stretches) - 1)]) for index, sample in enumerate(samples)]
        keys = [{"time": shot.time(i), "vertices": stretched(*states[i], shot.metres)} for i in changing(states)]
        return {"deform": {"keys": keys}}

    def _material(self, obj: Object) -> Json:
        body = obj.rigid_body
        if body.restitution > 1:
            self.shot.notes.add(obj.name, "Bounciness above 1 is taken as 1")
        return {
            "friction": tidy(body.friction),
            "restitution": tidy(min(body.restitution, 1)),
            "friction_combine": "product",
            "restitution_combine": "product",
            "linear_damping": _decay_rate(body.linear_damping),
            "angular_damping": _decay_rate(body.angular_damping),
        }

    def _note_tuning(self, obj: Object) -> None:
        body = obj.rigid_body
        always_has_margin = body.collision_shape in ("MESH", "CONE")
        margin = tidy(body.collision_margin)
        if margin > 0 and (margin != DEFAULT_MARGIN if always_has_margin else body.use_margin):
            self.shot.notes.add(obj.name, "Collision Margin is left out; bodies touch at their surfaces")
        speeds = (tidy(body.deactivate_linear_velocity), tidy(body.deactivate_angular_velocity))
        if body.use_deactivation and speeds != DEFAULT_SLEEP_SPEEDS:
            self.shot.notes.add(obj.name, "the Deactivation velocities are left out; a body sleeps once it is at rest")


def _decay_rate(damping: float) -> float:
    """Blender's damping is the share of a velocity that is lost in a second."""
    return tidy(-math.log1p(-damping)) if damping < 1 else FULL_DAMPING

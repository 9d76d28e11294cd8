"""Blender's force fields as kiln's forces."""

import math
from itertools import groupby

from bpy.types import Object

from .animation import animated_paths
from .bodies import Bodies
from .presence import present
from .shot import Shot, ancestors, is_simulated
from .transforms import Json, numbers, tidy

# In Blender's units. kiln's attractors and vortices grow in a straight line out to their radius.
FAR = 1e6
NEAR = 1e-3
CARRIED = ("WIND", "FORCE", "VORTEX", "HARMONIC", "DRAG")
WEIGHT_NAMES = {"MAGNET": "magnetic", "LENNARDJ": "lennardjones", "GUIDE": "curve_guide", "FLUID_FLOW": "smokeflow"}


def has_field(obj: Object) -> bool:
    return bool(obj.field and obj.field.type != "NONE")


class Fields:
    """Call `record` on each frame. A field that changes becomes a force for each run of equal frames."""

    def __init__(self, shot: Shot) -> None:
        self.shot = shot
        chosen = shot.scene.rigidbody_world.effector_weights.collection
        objects = present(chosen)
        self._recorded: dict[Object, list[list[Json]]] = {obj: [] for obj in objects if has_field(obj)}
        for obj in objects:
            systems = [system.settings for system in obj.particle_systems]
            if any(f and f.type != "NONE" for each in systems for f in (each.force_field_1, each.force_field_2)):
                shot.notes.add(obj.name, "the fields of its particles are left out")
        for obj in objects if chosen else shot.scene.objects:
            paths = animated_paths(obj)
            if ("hide_viewport" in paths and not chosen) if has_field(obj) else "field.type" in paths:
                shot.notes.add(obj.name, "as in Blender, the first frame decides whether the field is there, whatever "
                                         "the keys on its Type or visibility; key its Strength")  # fmt: skip
        for kind in CARRIED:
            shot.carry(shot.scene, f"rigidbody_world.effector_weights.{kind.lower()}")

    def record(self) -> None:
        for obj, frames in self._recorded.items():
            frames.append(self._forces_now(obj))

    def forces(self, bodies: Bodies) -> list[Json]:
        # No field moves a body that has one of its own.
        moved = [e["name"] for obj, e in bodies.entries.items() if e["name"] in bodies.actives and not has_field(obj)]
        if not moved:
            return []
        scope = {"bodies": moved} if len(moved) < len(bodies.actives) else {}
        forces = []
        for frames in self._recorded.values():
            start = 0
            for same, run in groupby(frames[1:]):  # A frame's field rules the step that leads up to it.
                end = start + len(list(run))
                span = {"start": self.shot.time(start)}
                if end < len(frames) - 1:
                    span["end"] = self.shot.time(end)
                forces += [force | span | scope for force in same]
                start = end
        return forces

    def _forces_now(self, obj: Object) -> list[Json]:
        field, shot = obj.field, self.shot
        weight = self._weight(obj)
        if weight <= 0 or not field.apply_to_location:
            return []
        if field.type == "NONE":  # Keyed to None, it keeps its Flow in Blender.
            return self._drag(obj, weight)
        if field.type not in CARRIED:
            label = field.bl_rna.properties["type"].enum_items[field.type].name
            shot.notes.add(obj.name, f"the field is left out, since kiln has nothing like {label}")
            return []
        shapes = ("POINT", "PLANE", "LINE") if field.type in ("WIND", "VORTEX", "DRAG") else ("POINT",)
        if field.shape not in shapes:
            shot.notes.add(obj.name, f"the field is left out, since its Shape is not {' or '.join(shapes).lower()}")
            return []
        self._note_losses(obj)
        forces = self._pushes(obj, weight) + self._drag(obj, weight)
        if _has_ball_of_reach(obj):
            region = {"centre": self._position(obj), "radius": tidy(field.distance_max * shot.metres)}
            return [force | {"region": region} for force in forces if field.distance_max > 0]
        return forces

    def _weight(self, obj: Object) -> float:
        weights, kind = self.shot.scene.rigidbody_world.effector_weights, obj.field.type
        return float(weights.all * getattr(weights, WEIGHT_NAMES.get(kind, kind.lower()), 1))

    def _position(self, obj: Object) -> list[float]:
        return numbers(obj.matrix_world.translation, self.shot.metres)

    def _pushes(self, obj: Object, weight: float) -> list[Json]:
        field, metres = obj.field, self.shot.metres
        newtons = field.strength * weight / self.shot.scene.render.fps * metres  # Blender divides by the frame rate.
        if newtons == 0 or field.type == "DRAG":
            return []
        axis = obj.matrix_world.col[2].xyz.normalized()
        if field.type == "WIND":
            return [{"type": "uniform", "force": numbers(axis, newtons)}]
        centre = {"position": self._position(obj)}
        growing = centre | {"radius": FAR * metres, "force": tidy(newtons * FAR)}
        if field.type == "HARMONIC":
            return [{"type": "attractor"} | growing]
        if field.type == "VORTEX":
            pull = 0 if field.shape == "POINT" else newtons * field.strength * weight * FAR
            return [{"type": "vortex", "axis": numbers(axis), "pull": tidy(pull)} | growing]
        # Blender's falloff is (1 + distance - minimum)^-power, and kiln's (radius / distance)^power.
        power = min(round(field.falloff_power), 6)
        radius = max(field.distance_min * field.use_min_distance, 1) if power else NEAR
        if field.use_gravity_falloff:
            power, newtons = power + 2, newtons / radius**2
        return [
            {"type": "attractor", "radius": tidy(radius * metres), "force": tidy(-newtons), "falloff": power} | centre
        ]

    def _drag(self, obj: Object, weight: float) -> list[Json]:
        field = obj.field
        linear, quadratic = field.flow * weight, 0.0
        if field.type == "DRAG":
            # Blender's Linear and Quadratic are these two, under each other's names.
            linear = min(field.harmonic_damping, 2) * weight
            quadratic = min(field.strength, 2) * weight * self.shot.scene.render.fps / self.shot.metres
        elif field.type == "HARMONIC":
            linear = 2 * field.harmonic_damping * math.sqrt(abs(field.strength))
        elif field.type == "VORTEX" and field.shape != "POINT":
            linear += 1
        if min(linear, quadratic) < 0:
            self.shot.notes.add(obj.name, "the field's negative drag or flow is left out")
        drag = {"linear": tidy(max(linear, 0)), "quadratic": tidy(max(quadratic, 0))}
        return [{"type": "drag"} | drag] if any(drag.values()) else []

    def _note_losses(self, obj: Object) -> None:
        field = obj.field
        radial = field.falloff_type != "SPHERE" and (field.radial_falloff != 0 or field.use_radial_max)
        lost = {
            "Noise Amount": field.noise > 0,
            "Absorption": field.use_absorption,
            "Z Direction": field.z_direction != "BOTH",
            "radial falloff": radial,
            "falloff Power": field.falloff_power != 0 and field.type != "FORCE",
            "Max Distance": field.use_max_distance and not _has_ball_of_reach(obj),
            "Rest Length": field.type == "HARMONIC" and field.rest_length > 0,
            "motion with a simulated body": any(map(is_simulated, (obj, *ancestors(obj)))),
        }
        for setting in filter(lost.__getitem__, lost):
            self.shot.notes.add(obj.name, f"the field's {setting} is left out")
        if field.type == "FORCE" and field.falloff_power != 0:
            self.shot.notes.add(obj.name, "the field falls off as a whole power of the distance, not of 1 + distance")
        if field.type == "VORTEX" and field.shape == "POINT":
            self.shot.notes.add(obj.name, "the vortex grows with the distance from its axis, not from its centre")


def _has_ball_of_reach(obj: Object) -> bool:
    return bool(obj.field.use_max_distance and obj.field.shape == "POINT" and obj.field.falloff_type == "SPHERE")

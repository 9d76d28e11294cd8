"""Blender's force fields as kiln's forces."""

import math
from itertools import groupby

from bpy.types import ID, Object

from .animation import animated_paths
from .presence import present
from .recording import Recording
from .shot import ancestors, is_simulated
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

    def __init__(self, clock: Recording, owner: ID, path: str, newtons: float) -> None:
        """`path` leads to the Field Weights. `newtons` is what a unit of Blender's force comes to."""
        self.clock, self.weights, self.newtons = clock, owner.path_resolve(path), newtons
        chosen = self.weights.collection
        objects = [obj for obj in present(chosen) if obj != owner]
        self._recorded: dict[Object, list[list[Json]]] = {obj: [] for obj in objects if has_field(obj)}
        for obj in objects:
            systems = [system.settings for system in obj.particle_systems]
            if any(f and f.type != "NONE" for each in systems for f in (each.force_field_1, each.force_field_2)):
                clock.notes.add(obj.name, "the fields of its particles are left out")
        for obj in objects if chosen else clock.scene.objects:
            paths = animated_paths(obj)
            if ("hide_viewport" in paths and not chosen) if has_field(obj) else "field.type" in paths:
                clock.notes.add(obj.name, "as in Blender, the first frame decides whether the field is there, whatever "
                                         "the keys on its Type or visibility; key its Strength")  # fmt: skip
        for kind in CARRIED:
            clock.carry(owner, f"{path}.{kind.lower()}")

    def record(self) -> None:
        for obj, frames in self._recorded.items():
            frames.append(self._forces_now(obj))

    def forces(self) -> list[Json]:
        return [force for frames in self._recorded.values() for force in self._timed(frames)]

    def _timed(self, frames: list[list[Json]]) -> list[Json]:
        forces, start = [], 0
        for same, run in groupby(frames[1:]):  # A frame's field rules the step that leads up to it.
            end = start + len(list(run))
            span = {"start": self.clock.time(start)}
            if end < len(frames) - 1:
                span["end"] = self.clock.time(end)
            forces += [force | span for force in same]
            start = end
        return forces

    def _forces_now(self, obj: Object) -> list[Json]:
        field, clock = obj.field, self.clock
        weight = self._weight(obj)
        if weight <= 0 or not field.apply_to_location:
            return []
        if field.type == "NONE":  # Keyed to None, it keeps its Flow in Blender.
            return self._effects(obj, weight)
        if field.type not in CARRIED:
            label = field.bl_rna.properties["type"].enum_items[field.type].name
            clock.notes.add(obj.name, f"the field is left out, since kiln has nothing like {label}")
            return []
        shapes = ("POINT", "PLANE", "LINE") if field.type in ("WIND", "VORTEX", "DRAG") else ("POINT",)
        if field.shape not in shapes:
            clock.notes.add(obj.name, f"the field is left out, since its Shape is not {' or '.join(shapes).lower()}")
            return []
        self._note_losses(obj)
        forces = self._effects(obj, weight)
        if _has_ball_of_reach(obj):
            region = {"centre": self._position(obj), "radius": tidy(field.distance_max * clock.metres)}
            return [force | {"region": region} for force in forces if field.distance_max > 0]
        return forces

    def _effects(self, obj: Object, weight: float) -> list[Json]:
        return self._pushes(obj, weight) + self._drag(obj, weight)

    def _weight(self, obj: Object) -> float:
        weights, kind = self.weights, obj.field.type
        return float(weights.all * getattr(weights, WEIGHT_NAMES.get(kind, kind.lower()), 1))

    def _position(self, obj: Object) -> list[float]:
        return numbers(obj.matrix_world.translation, self.clock.metres)

    def _pushes(self, obj: Object, weight: float) -> list[Json]:
        field, metres = obj.field, self.clock.metres
        fps = self.clock.scene.render.fps
        newtons = field.strength * weight / fps * self.newtons  # Blender divides by the frame rate.
        if newtons == 0 or field.type in ("DRAG", "NONE"):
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
            quadratic = min(field.strength, 2) * weight * self.clock.scene.render.fps / self.clock.metres
        elif field.type == "HARMONIC":
            linear = 2 * field.harmonic_damping * math.sqrt(abs(field.strength))
        elif field.type == "VORTEX" and field.shape != "POINT":
            linear += 1
        if min(linear, quadratic) < 0:
            self.clock.notes.add(obj.name, "the field's negative drag or flow is left out")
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
            self.clock.notes.add(obj.name, f"the field's {setting} is left out")
        if field.type == "FORCE" and field.falloff_power != 0:
            self.clock.notes.add(obj.name, "the field falls off as a whole power of the distance, not of 1 + distance")
        if field.type == "VORTEX" and field.shape == "POINT":
            self.clock.notes.add(obj.name, "the vortex grows with the distance from its axis, not from its centre")


def _has_ball_of_reach(obj: Object) -> bool:
    return bool(obj.field.use_max_distance and obj.field.shape == "POINT" and obj.field.falloff_type == "SPHERE")

"""Blender's force fields on cloth, where they act on area."""

import math

from bpy.types import Object
from mathutils import Vector

from .fabric import FRAMES_IN_A_SECOND, Fabric
from .fields import Fields
from .recording import Recording
from .transforms import Json, numbers, tidy

PER_AREA = 0.02  # the share of a field's force that Blender puts on a unit of area
AIR_DENSITY = 1.204  # kg/m³, kiln's
SKIN_FRICTION = 0.02  # the share of its pressure that kiln's wind also drags with, and Blender's does not
# Blender's wind is a pressure, however the cloth moves. So is that of air which is very fast and has little grip.
GRIP = 1e-4
MOST_GRIP = 100


class ClothFields(Fields):
    def __init__(self, clock: Recording, fabric: Fabric) -> None:
        path = fabric.settings.path_from_id("effector_weights")
        super().__init__(clock, fabric.cloth.id_data, path, PER_AREA * fabric.area * fabric.newtons)
        self.fabric = fabric
        self.grip = min(GRIP * fabric.mass_scale, MOST_GRIP)
        self._drags = 0.0  # summed over the fields and the frames

    def keys(self) -> Json:
        """With this lift, all of the force is along the normal."""
        return {"drag_coefficient": tidy(self.grip), "lift_coefficient": tidy(self.grip / 2)}

    def damping(self) -> float:
        """What Flow and Drag fields add to the air's, in 1/s."""
        mean = self._drags / len(self.clock.frames)
        return float(PER_AREA * self.fabric.area * mean / self.fabric.mass * FRAMES_IN_A_SECOND)

    def forces(self) -> list[Json]:
        """Winds are added up first, since kiln's pressure grows with the square of their sum."""
        frames = []
        for each in zip(*self._recorded.values(), strict=True):
            now = [force for forces in each for force in forces]
            winds = [force for force in now if "pressure" in force]
            everywhere = sum((wind["pressure"] for wind in winds if "region" not in wind), Vector())
            frames.append([force for force in now if "pressure" not in force])
            if everywhere.length:
                frames[-1].append({"type": "drag", "wind": numbers(self._air(everywhere))})
            for wind in (wind for wind in winds if "region" in wind):
                extra = self._air(everywhere + wind["pressure"]) - self._air(everywhere)
                frames[-1].append({"type": "drag", "wind": numbers(extra), "region": wind["region"]})
        return self._timed(frames)

    def _air(self, pressure: Vector) -> Vector:
        sides = 1 if self.fabric.pressure is None else 2  # kiln shares the wind between a shell's front and back.
        return pressure.normalized() * math.sqrt(2 * sides * pressure.length / (AIR_DENSITY * self.grip))

    def _effects(self, obj: Object, weight: float) -> list[Json]:
        field, notes = obj.field, self.clock.notes
        self._drags += sum(drag["linear"] for drag in self._drag(obj, weight))
        if field.type == "DRAG" and (field.strength or field.use_max_distance):
            notes.add(obj.name, "on cloth, the field is an even damping, without its Linear and Max Distance")
        pushes = self._pushes(obj, weight)
        if field.type != "WIND":
            if field.wind_factor > 0 and pushes:
                notes.add(obj.name, "the field's Wind Factor is left out")
            return pushes
        effects: list[Json] = []
        for force in (Vector(push["force"]) for push in pushes):
            if field.wind_factor > 0:
                effects.append({"pressure": force * field.wind_factor / self.fabric.area})
            plain = 1 - field.wind_factor * (1 + SKIN_FRICTION)
            effects.append({"type": "uniform", "force": numbers(force, plain)})
        return effects

"""The Cloth panel as kiln's cloth. Blender's values are for each vertex and spring, and its unit of time is a frame."""

import math
from collections import Counter

from bpy.types import Mesh, Modifier
from mathutils import Vector, geometry

from .messages import Notes
from .solids import enclosed_volume
from .transforms import Json, numbers, tidy

PER_SECOND_SQUARED = 1000  # Blender divides gravity by this, whatever the frame rate.
FRAMES_IN_A_SECOND = math.sqrt(PER_SECOND_SQUARED)
ATMOSPHERE = 101325  # Pa, around a shell
LEAST_AMBIENT = 0.1  # of Pressure Scale
PINNED = 0.999  # Blender holds a vertex fast from this fourth power of its weight.
MARGIN_SHARE = 8 / 9  # of the two distances, that Blender keeps clear
DEFAULT_DISTANCE = 0.015
WARP_CANDIDATES = 50
LEAST = 1e-9


class Fabric:
    """Give it the mesh as the Cloth modifier gets it on the first frame."""

    def __init__(self, cloth: Modifier, mesh: Mesh, notes: Notes) -> None:
        self.cloth, self.settings, self.notes = cloth, cloth.settings, notes
        obj = cloth.id_data
        self.name = obj.name
        points = [obj.matrix_world @ vertex.co for vertex in mesh.vertices]
        mesh.calc_loop_triangles()
        triangles = [[points[vertex] for vertex in face.vertices] for face in mesh.loop_triangles]
        faces_at = Counter(edge for face in mesh.polygons for edge in face.edge_keys)
        used = {vertex for edge in faces_at for vertex in edge}
        self.edges = [points[a] - points[b] for a, b in faces_at]
        self.spacing = max(sum(edge.length for edge in self.edges) / len(self.edges), LEAST)
        self.area = max(sum(geometry.area_tri(*triangle) for triangle in triangles), LEAST)
        self.mass: float = max(self.settings.mass, LEAST) * len(used)
        self.narrowest = min(_height(*triangle) for triangle in triangles)
        self.quad_share = sum(len(face.vertices) > 3 for face in mesh.polygons) / len(mesh.polygons)
        self.rim_gain = len(faces_at) / (faces_at.total() / 2)  # An edge on the rim has a whole spring for half a face.
        group = obj.vertex_groups.find(self.settings.vertex_group_mass)
        self.weights = {
            vertex.index: each.weight
            for vertex in mesh.vertices
            for each in vertex.groups
            if each.group == group and vertex.index in used
        }
        if len(used) < len(points) or len(mesh.edges) > len(faces_at):
            notes.add(self.name, "its loose edges and vertices are not simulated")
        if len({tuple(points[vertex]) for vertex in used}) < len(used):
            notes.add(self.name, "vertices that start at one place are joined; move them apart to keep a slit open")

        # Scaling all masses and forces changes no motion, and makes kiln's air as soft as the gas that Blender has.
        self.mass_scale = 1.0
        self.pressure: float | None = None
        if self.settings.use_pressure and self.settings.pressure_factor > 0:
            if set(faces_at.values()) == {2}:
                self._inflate(enclosed_volume(triangles))
            else:
                notes.add(self.name, "Pressure is left out, since the mesh is not closed")
        self.newtons = PER_SECOND_SQUARED * self.mass_scale  # in one of Blender's units of force
        self._note_losses()

    def keys(self, collider_margin: float) -> Json:
        settings = self.settings
        tension, compression, shear = (
            getattr(settings, f"{kind}_stiffness") * self.newtons / self.spacing
            for kind in ("tension", "compression", "shear")
        )
        # A square has a spring on each side and diagonal. Triangles have only their sides, taken to be equal.
        tension, compression = tension * self.rim_gain, compression * self.rim_gain
        squares = (tension + shear * compression / max(shear + compression, LEAST), shear / 2)
        triangles = (tension * 2 / math.sqrt(3), tension * math.sqrt(3) / 4)
        stretch, shear = (b + (a - b) * self.quad_share for a, b in zip(squares, triangles, strict=True))
        keys = {
            "mass_per_area": tidy(self.mass * self.mass_scale / self.area),
            "stretch_stiffness": tidy(max(stretch, LEAST)),
            "bend_stiffness": tidy(settings.bending_stiffness * self.newtons * self.spacing**2 / 20),
            "damping_time": tidy(min(self._damping_frames() / FRAMES_IN_A_SECOND, 1)),
            "thickness": tidy(self._thickness(collider_margin)),
            "self_collision": self.cloth.collision_settings.use_self_collision,
        }
        if self.pressure is not None:
            return {"type": "shell", "pressure": tidy(self.pressure)} | keys
        return {"type": "cloth", "shear_stiffness": tidy(max(shear, LEAST)), "warp": self._warp()} | keys

    def air_damping(self) -> float:
        """In 1/s."""
        return float(self.settings.air_damping / 100 / max(self.settings.mass, LEAST) * FRAMES_IN_A_SECOND)

    def pins(self) -> list[Json]:
        """One that holds fast, and a spring for each stiffness that the weights give."""
        points: dict[float, list[int]] = {}
        for vertex, weight in self.weights.items():
            stiffness = weight**4 * self.settings.pin_stiffness * self.newtons / self.spacing
            points.setdefault(math.inf if weight**4 >= PINNED else float(f"{stiffness:.2g}"), []).append(vertex)
        return [
            {"points": held} | ({"stiffness": tidy(stiffness * len(held))} if stiffness < math.inf else {})
            for stiffness, held in points.items()
            if stiffness > LEAST
        ]

    def _damping_frames(self) -> float:
        return float(self.settings.tension_damping * self.spacing / max(self.settings.tension_stiffness, LEAST))

    def _thickness(self, collider_margin: float) -> float:
        """kiln keeps half of it from a body, and all of it between layers."""
        collisions = self.cloth.collision_settings
        wanted = 2 * MARGIN_SHARE * (collisions.distance_min + collider_margin)
        most = 0.9 * self.narrowest if collisions.use_self_collision else self.spacing
        if most < wanted and tidy(collisions.distance_min) > DEFAULT_DISTANCE:
            self.notes.add(self.name, f"its faces are too small for its collision Distance, and keep {most / 2:.2g}")
        return float(max(min(wanted, most), LEAST))

    def _warp(self) -> list[float]:
        """The direction that most edges have, so that the threads run as Blender's springs do."""
        sample = [edge.normalized() for edge in self.edges[:: len(self.edges) // WARP_CANDIDATES + 1] if edge.length]
        warp = max(sample or [Vector((1, 0, 0))], key=lambda way: math.fsum(way.dot(other) ** 8 for other in sample))
        return numbers(warp)

    def _inflate(self, volume: float) -> None:
        """Blender's gas presses with Pressure Scale × (target volume / volume - 1 + Pressure)."""
        settings = self.settings
        target = settings.target_volume if settings.use_pressure_volume else volume
        start = settings.uniform_pressure_force + (target / max(volume, LEAST) - 1 if target > 1e-6 else 0)
        ambient = max(1 - settings.uniform_pressure_force, LEAST_AMBIENT)
        self.mass_scale = ATMOSPHERE / (PER_SECOND_SQUARED * settings.pressure_factor * ambient)
        self.pressure = max(start, 0) * ATMOSPHERE / ambient
        if start < 0:
            self.notes.add(self.name, "suction is left out; it keeps the volume that it starts with")
        elif settings.uniform_pressure_force > 1:
            self.notes.add(self.name, "a Pressure above 1 falls as the volume grows, faster than in Blender")

    def _note_losses(self) -> None:
        settings, collisions = self.settings, self.cloth.collision_settings
        groups = (settings.vertex_group_structural_stiffness, settings.vertex_group_shear_stiffness,
                  settings.vertex_group_bending, settings.vertex_group_shrink)  # fmt: skip
        lost = {
            "Sewing": settings.use_sewing_springs,
            "Shrinking Factor": settings.shrink_min != 0,
            "Dynamic Mesh": settings.use_dynamic_mesh,
            "Rest Shape Key": settings.rest_shape_key is not None,
            "Internal Springs": settings.use_internal_springs,
            "Linear Bending Model": settings.bending_model == "LINEAR",
            "Property Weights": any(groups),
            "Fluid Density": settings.use_pressure and settings.fluid_density != 0,
            "Vertex Group of Pressure": settings.use_pressure and settings.vertex_group_pressure,
            "Vertex Group of Object Collisions": collisions.use_collision and collisions.vertex_group_object_collisions,
            "Vertex Group of Self Collisions": (
                collisions.use_self_collision and collisions.vertex_group_self_collisions
            ),
        }
        for setting in filter(lost.__getitem__, lost):
            self.notes.add(self.name, f"the cloth is baked without its {setting}")


def _height(a: Vector, b: Vector, c: Vector) -> float:
    return float(2 * geometry.area_tri(a, b, c) / max((a - b).length, (b - c).length, (c - a).length, LEAST))

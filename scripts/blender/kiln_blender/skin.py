"""The look of a mesh, copied out of Blender, so that it can be put on the faces of its pieces."""

import math
from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import Material, Mesh, Object
from mathutils import Matrix, Vector, geometry, interpolate
from mathutils.bvhtree import BVHTree

from .modifiers import evaluated_mesh

Layer = list[list[Vector]]  # for each triangle, a value at each corner
WHITE = Vector((1, 1, 1, 1))


class Skin:
    def __init__(self, obj: Object, stretch: Matrix) -> None:
        turn = -1 if stretch.determinant() < 0 else 1
        with evaluated_mesh(obj) as mesh:
            mesh.calc_loop_triangles()
            faces = mesh.loop_triangles
            corners = [list(face.loops)[::turn] for face in faces]
            self.points: list[Vector] = [stretch @ vertex.co for vertex in mesh.vertices]
            self.triangles: list[list[int]] = [list(face.vertices)[::turn] for face in faces]
            self.slots: list[int] = [face.material_index for face in faces]
            self.uvs = {uvs.name: _layer(uvs.data, "uv", corners) for uvs in mesh.uv_layers}
            self.rendered_uvs = next((uvs.name for uvs in mesh.uv_layers if uvs.active_render), "")
            self.colours = {
                colours.name: _layer(colours.data, "color", self.triangles if colours.domain == "POINT" else corners)
                for colours in mesh.color_attributes
            }
            self.normals: Layer | None = None
            if any(face.use_smooth for face in faces):
                if hasattr(mesh, "calc_normals_split"):  # before Blender 4.1
                    mesh.calc_normals_split()
                tilt = stretch.inverted_safe().transposed()
                self.normals = [[tilt @ each for each in face] for face in _layer(mesh.loops, "normal", corners)]
        evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        self.materials = [_key(slot.material) for slot in evaluated.material_slots] or [None]
        self.texture_centre = stretch @ obj.data.texspace_location
        self.texture_size = [stretch[axis][axis] * obj.data.texspace_size[axis] for axis in range(3)]
        self._tree = BVHTree.FromPolygons(self.points, self.triangles, all_triangles=True)
        self._densities = {name: self._density(layer) for name, layer in self.uvs.items()}

    def dress(self, mesh: Mesh, faces: Sequence[Sequence[Vector]], outer: int, inner: Material | None) -> None:
        """`faces` has the corners of the mesh's triangles, in the body's frame. Those after `outer` are cut faces."""
        sources = [self._tree.find_nearest(sum(face, Vector()) / 3)[2] for face in faces[:outer]]
        shares = [
            (source, interpolate.poly_3d_calc([self.points[vertex] for vertex in self.triangles[source]], corner))
            for source, face in zip(sources, faces, strict=False)
            for corner in face
        ]
        cut = [(corner, geometry.normal(face)) for face in faces[outer:] for corner in face]

        def carried(layer: Layer) -> list[Vector]:
            return [layer[i][0] * a + layer[i][1] * b + layer[i][2] * c for i, (a, b, c) in shares]

        for key in self.materials:
            mesh.materials.append(key and bpy.data.materials.get(key))
        if inner:
            mesh.materials.append(inner)
        last = len(self.materials) - 1
        slots = [min(self.slots[source], last) for source in sources]
        mesh.polygons.foreach_set("material_index", slots + [last + 1 if inner else 0] * (len(faces) - outer))
        for name, layer in self.uvs.items():
            values = carried(layer) + [_flat_map(*corner) * self._densities[name] for corner in cut]
            mesh.uv_layers.new(name=name).data.foreach_set("uv", _flattened(values))
        if self.rendered_uvs:
            mesh.uv_layers.active = mesh.uv_layers[self.rendered_uvs]
            mesh.uv_layers.active.active_render = True
        for name, layer in self.colours.items():
            colours = mesh.color_attributes.new(name, "FLOAT_COLOR", "CORNER")
            colours.data.foreach_set("color", _flattened(carried(layer) + [WHITE] * len(cut)))
        mesh.polygons.foreach_set("use_smooth", [self.normals is not None] * len(faces))
        if self.normals:
            if hasattr(mesh, "use_auto_smooth"):  # before Blender 4.1
                mesh.use_auto_smooth, mesh.auto_smooth_angle = True, math.pi
            normals = [normal.normalized() for normal in carried(self.normals)] + [normal for _, normal in cut]
            mesh.normals_split_custom_set(normals)

    def _density(self, uvs: Layer) -> float:
        """The length in the texture of a unit of length on the surface, on average."""
        mapped = sum(geometry.area_tri(*face) for face in uvs)
        area = sum(geometry.area_tri(*(self.points[vertex] for vertex in face)) for face in self.triangles)
        return math.sqrt(mapped / area) if area else 0


def _layer(items: Any, name: str, corners: list[list[int]]) -> Layer:
    values = [Vector(getattr(item, name)) for item in items]
    return [[values[corner] for corner in face] for face in corners]


def _key(material: Material | None) -> tuple[str, str | None] | None:
    """What finds it in bpy.data, even if a linked one has its name."""
    if material is None:
        return None
    library = material.original.library
    return material.name, library and library.filepath


def _flat_map(point: Vector, normal: Vector) -> Vector:
    across = normal.orthogonal().normalized()
    return Vector((point.dot(across), point.dot(normal.cross(across))))


def _flattened(values: list[Vector]) -> list[float]:
    return [number for value in values for number in value]

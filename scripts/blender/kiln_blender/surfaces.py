"""Meshes that Blender moves, recorded on each frame, as bodies that cloth meets or hangs from."""

from array import array
from collections.abc import Sequence

from bpy.types import Object
from mathutils import Matrix, Vector

from .animation import changing
from .messages import BakeError
from .modifiers import evaluated_mesh
from .recording import Recording
from .shapes import dimensions_of
from .transforms import Json, alike, numbers, placement, split


class Surface:
    """Make it on the first frame, and call `record` on each frame in turn."""

    def __init__(self, obj: Object) -> None:
        self.obj = obj
        self.matrices: list[Matrix] = []
        self._samples: list[Sequence[float]] = []
        with evaluated_mesh(obj) as mesh:
            mesh.calc_loop_triangles()
            points = [obj.matrix_world @ vertex.co for vertex in mesh.vertices]
            self.has_area = bool(mesh.loop_triangles) and dimensions_of(points) >= 2
            self.count = len(mesh.vertices)
            self.triangles: list[list[int]] = [list(face.vertices) for face in mesh.loop_triangles]

    def record(self, frame: int) -> None:
        with evaluated_mesh(self.obj) as mesh:
            if len(mesh.vertices) != self.count:
                raise BakeError(f'"{self.obj.name}": its number of vertices changes on frame {frame}; move the '
                                "modifier that does this below Cloth and Collision")  # fmt: skip
            sample = array("f", bytes(12 * self.count))
            mesh.vertices.foreach_get("co", sample)
        self._samples.append(self._samples[-1] if self._samples and sample == self._samples[-1] else sample)
        self.matrices.append(self.obj.matrix_world.copy())

    def points(self, index: int, vertices: Sequence[int], matrix: Matrix) -> list[list[float]]:
        sample = self._samples[index]
        return [numbers(matrix @ Vector(sample[3 * vertex : 3 * vertex + 3])) for vertex in vertices]

    def body(self, triangles: list[list[int]], clock: Recording) -> Json:
        """The type, motion and shape of a body that is made of these of its triangles."""
        vertices = sorted({vertex for triangle in triangles for vertex in triangle})
        renumbered = {vertex: index for index, vertex in enumerate(vertices)}
        shape = {"type": "mesh", "as": "soup", "triangles": [[renumbered[v] for v in face] for face in triangles]}
        poses, stretches = zip(*map(split, self.matrices), strict=True)
        if all(each is self._samples[0] for each in self._samples) and all(alike(stretches[0], s) for s in stretches):
            shape["vertices"] = self.points(0, vertices, stretches[0])
            places = [placement(pose, 1) for pose in poses]
            if all(place == places[0] for place in places):
                return {"type": "static", "shape": shape} | places[0]
            keys = [{"time": clock.time(index)} | places[index] for index in changing(places)]
            return {"type": "kinematic", "shape": shape, "keys": keys}
        states = [self.points(index, vertices, matrix) for index, matrix in enumerate(self.matrices)]
        keys = [{"time": clock.time(index), "vertices": states[index]} for index in changing(states)]
        return {"type": "kinematic", "shape": shape | {"vertices": states[0], "deform": {"keys": keys}}}

"""Writes a .gltf with its buffer and its textures in files beside it, as a level editor exports one."""

import json
import math
import struct
from pathlib import Path

from measuring.parts import Json

from .props import Mesh, Point
from .textures import PATTERNS, Pattern, png

COMPONENT_TYPES, VERTEX_DATA = {"f": 5126, "H": 5123}, 34962


def normal_of(polygon: list[Point]) -> Point:
    edges = list(zip(polygon, polygon[1:] + polygon[:1], strict=True))
    x, y, z = (sum(p[i] * q[j] - p[j] * q[i] for p, q in edges) for i, j in ((1, 2), (2, 0), (0, 1)))
    size = math.hypot(x, y, z)
    return x / size, y / size, z / size


def outward_faces(mesh: Mesh) -> list[list[Point]]:
    """Of a convex mesh."""
    middle = [sum(axis) / len(mesh.vertices) for axis in zip(*mesh.vertices, strict=True)]

    def faces_out(polygon: list[Point]) -> bool:
        height: float = sum(n * (p - m) for n, p, m in zip(normal_of(polygon), polygon[0], middle, strict=True))
        return height > 0

    polygons = [[mesh.vertices[i] for i in face] for face in mesh.faces]
    return [polygon if faces_out(polygon) else polygon[::-1] for polygon in polygons]


class GltfFile:
    def __init__(self) -> None:
        self.lists: dict[str, list[Json]] = {}
        self.data = bytearray()

    def add(self, kind: str, item: Json) -> int:
        self.lists.setdefault(kind, []).append(item)
        return len(self.lists[kind]) - 1

    def node(self, name: str, **fields: object) -> int:
        return self.add("nodes", {"name": name, **fields})

    def array(self, rows: list[tuple[float, ...]], code: str, **view_fields: int) -> int:
        """An accessor of floats or of unsigned shorts, by their `code` in the module struct."""
        numbers = [number for row in rows for number in row]
        packed, width = struct.pack(f"<{len(numbers)}{code}", *numbers), len(rows[0])
        view = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(packed), **view_fields}
        self.data += packed + bytes(-len(packed) % 4)
        columns = list(zip(*struct.iter_unpack(f"<{width}{code}", packed), strict=True))
        bounds = {"min": [min(column) for column in columns], "max": [max(column) for column in columns]}
        kind = {1: "SCALAR", 16: "MAT4"}.get(width, f"VEC{width}")
        layout = {"componentType": COMPONENT_TYPES[code], "count": len(rows), "type": kind}
        return self.add("accessors", {"bufferView": self.add("bufferViews", view), **layout, **bounds})

    def accessor(self, rows: list[tuple[float, ...]]) -> int:
        return self.array(rows, "f", target=VERTEX_DATA)

    def mesh(self, convex: Mesh, texture: str | None = None, tile: float = 1) -> int:
        """Each face is mapped along the axis that it most nearly faces. The texture repeats every `tile` metres."""
        points: list[tuple[float, ...]] = []
        normals: list[tuple[float, ...]] = []
        uvs: list[tuple[float, ...]] = []
        for polygon in outward_faces(convex):
            normal = normal_of(polygon)
            sizes = [abs(part) for part in normal]
            u, v = ((2, 1), (2, 0), (0, 1))[sizes.index(max(sizes))]
            for i in range(1, len(polygon) - 1):
                for point in (polygon[0], polygon[i], polygon[i + 1]):
                    points.append(point)
                    normals.append(normal)
                    uvs.append((point[u] / tile, -point[v] / tile))
        attributes = {"POSITION": self.accessor(points)}
        if texture is None:
            return self.add("meshes", {"primitives": [{"attributes": attributes}]})
        attributes |= {"NORMAL": self.accessor(normals), "TEXCOORD_0": self.accessor(uvs)}
        primitive = {"attributes": attributes, "material": list(PATTERNS).index(texture)}
        return self.add("meshes", {"primitives": [primitive]})

    def save(self, file: Path, roots: list[int], patterns: dict[str, Pattern] = PATTERNS) -> None:
        (file.parent / "textures").mkdir(parents=True, exist_ok=True)
        for name, pattern in patterns.items():
            (file.parent / "textures" / f"{name}.png").write_bytes(png(pattern))
            texture = self.add("textures", {"source": self.add("images", {"uri": f"textures/{name}.png"})})
            look = {"baseColorTexture": {"index": texture}, "metallicFactor": 0, "roughnessFactor": 0.8}
            self.add("materials", {"name": name, "pbrMetallicRoughness": look})
        buffer = file.with_suffix(".bin")
        buffer.write_bytes(self.data)
        self.add("buffers", {"uri": buffer.name, "byteLength": len(self.data)})
        document = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": roots}], **self.lists}
        file.write_text(json.dumps(document, indent=1) + "\n")

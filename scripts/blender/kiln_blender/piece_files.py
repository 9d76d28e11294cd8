"""Reads the shapes of a fracture's pieces from kiln's GLB."""

import json
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mathutils import Vector

from .fracture import INNER
from .transforms import FROM_Y_UP

PIECE_NAME = re.compile(r"(.* \(piece\))_(\d+(?:_\d+)?)", re.DOTALL)
FORMATS = {5121: "B", 5123: "H", 5125: "I", 5126: "f"}


@dataclass
class Piece:
    body: str  # its name in kiln
    stem: str  # that of the whole
    number: str
    faces: list[list[Vector]]  # the corners of each triangle, about its pivot
    outer: int  # how many of the first are not cut faces


def read_pieces(path: Path, metres: float) -> list[Piece]:
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    gltf, buffer = json.loads(data[20 : 20 + length]), memoryview(data)[28 + length :]

    def values(index: int, width: int) -> list[Any]:
        accessor = gltf["accessors"][index]
        item = struct.Struct(f"<{width}{FORMATS[accessor['componentType']]}")
        start = gltf["bufferViews"][accessor["bufferView"]].get("byteOffset", 0) + accessor.get("byteOffset", 0)
        return list(item.iter_unpack(buffer[start : start + item.size * accessor["count"]]))

    pieces = []
    for node in gltf["nodes"]:
        if not (match := PIECE_NAME.fullmatch(node["name"])):
            continue
        holder = node if "mesh" in node else gltf["nodes"][node["children"][0]]  # A mesh that is far out has its own.
        offset = Vector() if holder is node else Vector(holder["translation"])
        outer: list[list[Vector]] = []
        inner: list[list[Vector]] = []
        for primitive in gltf["meshes"][holder["mesh"]]["primitives"]:
            points = [FROM_Y_UP @ (Vector(p) + offset) / metres for p in values(primitive["attributes"]["POSITION"], 3)]
            corners = [points[index] for (index,) in values(primitive["indices"], 1)]
            faces = (corners[start : start + 3] for start in range(0, len(corners), 3))
            kind = inner if gltf["materials"][primitive["material"]]["name"] == INNER else outer
            kind.extend(face for face in faces if len(set(map(tuple, face))) == 3)
        if outer or inner:
            pieces.append(Piece(node["name"], match[1], match[2], outer + inner, len(outer)))
    return pieces

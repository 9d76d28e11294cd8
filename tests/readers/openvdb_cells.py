"""Runs in the system's Python: compares .vdb files, as OpenVDB reads them, with the frames of their cache."""

import ctypes
import json
import struct
import sys
from pathlib import Path

import numpy as np
import pyopenvdb

ZSTD = ctypes.CDLL("libzstd.so.1")


def cached_frames(data):
    """The channels of each frame, decoded as docs/reference/cache-format.md says."""
    at = 12
    while at < len(data):
        kind, frames, size, stored = struct.unpack_from("<IIQQ", data, at)
        raw = ctypes.create_string_buffer(size)
        ZSTD.ZSTD_decompress(raw, ctypes.c_size_t(size), data[at + 40 : at + 40 + stored], ctypes.c_size_t(stored))
        at, rest = at + 40 + stored, memoryview(raw.raw)
        for _ in range(frames if kind in (2, 3) else 0):
            channels = {}
            while length := rest[0]:
                name, scalar, width, count = struct.unpack_from(f"<{length}sBBI", rest, 1)
                kind_of = np.dtype({1: "u1", 2: "f4", 3: "i8", 4: "f8"}[scalar])
                planes = np.frombuffer(rest, "u1", count, length + 7).reshape(width * kind_of.itemsize, -1)
                channels[name.decode()] = planes.T.copy().view(kind_of)
                rest = rest[length + 7 + count :]
            rest = rest[1:]
            yield channels


def compare(frame, file, time_scale):
    grids = {name: pyopenvdb.read(file, name) for name in ("density", "temperature", "velocity")}
    tiles = frame.get("air.tiles", np.empty(0)).reshape(-1, 3)
    holding = 0
    for tile, key in enumerate(tiles):
        density, heat, velocity = (
            frame[f"air.{name}"].reshape(len(tiles), 8, 8, 8, -1)[tile].transpose(2, 1, 0, 3)
            for name in ("density", "heat", "velocity")
        )
        holds = np.concatenate([density, heat, velocity], 3).any(3, keepdims=True)
        holding += int(holds.sum())
        wanted = density, holds * (heat.astype("f8") + 293.15).astype("f4"), velocity * time_scale
        for grid, values in zip(grids.values(), wanted, strict=True):
            read = np.empty(values.squeeze().shape, "f4")
            grid.copyToArray(read, ijk=tuple(int(8 * index) for index in key))
            np.testing.assert_array_equal(read, values.squeeze(), f"{grid.name} in {file}")
    for grid in grids.values():
        np.testing.assert_equal(grid.activeVoxelCount(), holding)
        if holding > 0:
            centre = np.multiply((-0.5, 0.5, 7.5), frame["air.cell_size"].item())
            np.testing.assert_allclose(grid.transform.indexToWorld((-1, 0, 7)), centre)
    return {"cells": holding, "classes": [grid.gridClass for grid in grids.values()], **pyopenvdb.readMetadata(file)}


cache, scale, *files = sys.argv[1:]
pairs = zip(cached_frames(Path(cache).read_bytes()), files, strict=True)
print(json.dumps([compare(frame, file, float(scale)) for frame, file in pairs]))

"""PC2 files: kiln's, in the world, and those that Blender's Mesh Cache modifier plays on an object."""

import hashlib
import os
import re
import shutil
import struct
from array import array
from pathlib import Path

from mathutils import Matrix, Vector

from .messages import BakeError, Job, Progress
from .transforms import FROM_Y_UP

HEADER = struct.Struct("<12siiffi")


def localise(source: Path, folder: Path, name: str, matrices: list[Matrix]) -> Job[Path]:
    """The new file is named by its contents, so it never replaces one that an undo or an older .blend still plays."""
    digest, part = hashlib.sha256(), folder / "local.pc2"
    with open(source, "rb") as given, open(part, "wb") as written:
        header = given.read(HEADER.size)
        _, _, count, _, _, samples = HEADER.unpack(header)
        if samples != len(matrices):
            raise BakeError("kiln did not write every frame; use the add-on that came with this kiln", 3)
        written.write(header)
        for index, matrix in enumerate(matrices):
            to_local = matrix.inverted_safe() @ FROM_Y_UP.to_4x4()
            points = struct.iter_unpack("<3f", given.read(12 * count))
            sample = array("f", [value for point in points for value in to_local @ Vector(point)]).tobytes()
            digest.update(sample)
            written.write(sample)
            yield Progress(f"loading {name}, {index + 1} of {samples} frames")
    stem = re.sub(r"\W+", "_", name)
    return part.replace(folder / f"{stem}-{digest.hexdigest()[:12]}.pc2")


def keep(file: Path, folder: Path) -> Path:
    """Copies it there, whole or not at all."""
    part = folder / f".{file.name}.{os.getpid()}.part"
    try:
        folder.mkdir(exist_ok=True)
        try:
            shutil.copyfile(file, part)
            return part.replace(folder / file.name)
        finally:
            part.unlink(missing_ok=True)
    except OSError as error:
        message = f"cannot store the cloth in {folder}: {error.strerror}; save the .blend elsewhere"
        raise BakeError(message, 3) from error

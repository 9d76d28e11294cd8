"""kiln's rigid motion as actions and pieces, which can be tried on the scene before they replace the last bake."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import bpy
from bpy.types import ID, Collection, Object, Scene
from mathutils import Matrix

from . import keyframes, originals, pieces
from .export import Export
from .messages import Job, Progress
from .originals import SetUp
from .piece_files import Piece
from .program import Tracks


@dataclass
class Motion:
    """It holds no reference into Blender, since an undo would void that."""

    export: Export
    tracks: Tracks
    pieces: list[Piece]


@dataclass
class Draft:
    """Leaving its `with` removes all that it made, unless it was committed."""

    scene: Scene
    made: list[ID] = field(default_factory=list)
    set_ups: dict[Object, tuple[SetUp, SetUp]] = field(default_factory=dict)  # an object's own, and its baked one
    fractures: dict[Object, tuple[Collection, dict[Object, str]]] = field(default_factory=dict)  # numbered pieces

    def __enter__(self) -> "Draft":
        return self

    def __exit__(self, *_: object) -> None:
        bpy.data.batch_remove(self.made)

    def write(self, motion: Motion) -> Job[None]:
        """Call it with the scene uncovered. It changes the current frame."""
        export = motion.export
        self.set_ups = yield from keyframes.write_actions(self.scene, export, motion.tracks, self.made)
        objects = keyframes.objects_named([whole.name for whole in export.wholes.values()])
        for (stem, whole), obj in zip(export.wholes.items(), objects, strict=True):
            collection, numbers = self.fractures[obj] = pieces.add_collection(self.scene, obj, self.made), {}
            for piece in (piece for piece in motion.pieces if piece.stem == stem):
                poses = keyframes.matrices_of(motion.tracks[piece.body], [Matrix.Identity(3)], export.metres)
                new, origin = pieces.add_piece(obj, whole, piece, poses[0], self.made)
                keyframes.key_new_object(new, [pose @ Matrix.Translation(origin) for pose in poses], export, self.made)
                collection.objects.link(new)
                numbers[new] = piece.number
                yield Progress(f"making the pieces of {whole.name}, {len(numbers)} so far")

    @contextmanager
    def tried(self) -> Iterator[None]:
        try:
            for obj, (_, cover) in self.set_ups.items():
                cover.put_on(obj)
            yield
        finally:
            for obj, (own, _) in self.set_ups.items():
                own.put_on(obj)

    def commit(self) -> list[str]:
        """Replaces the last bake. Returns notes."""
        notes = originals.restore(self.scene)
        originals.cover(self.scene, self.set_ups, stop_world=bool(self.set_ups or self.fractures))
        for obj, (collection, numbers) in self.fractures.items():
            pieces.put_on(obj, collection, numbers)
        self.made = []
        return notes

"""The round trip, for the button and for scripts."""

import json
import tempfile
import time
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path

import bpy
from bpy.types import Object, Scene

from . import cloth_cache, originals, program, settings
from .cloth import MESH_FILE, cloths_of, export_cloth
from .draft import Draft, Motion
from .export import NothingMoves, export
from .keyframes import objects_named
from .messages import BakeError, Job, Notes, Result, listed
from .modifiers import modifier_of
from .piece_files import Piece, read_pieces
from .pieces import pieces_in
from .point_files import keep, localise
from .recording import frame_kept

OUTCOME_PROPERTY = "kiln_outcome"
POLL_SECONDS = 0.01


@dataclass
class Outcome:
    summary: str
    notes: list[str] = field(default_factory=list)  # what was not carried over
    warnings: list[str] = field(default_factory=list)  # kiln's own
    failed: bool = False

    def store(self, scene: Scene) -> None:
        scene[OUTCOME_PROPERTY] = json.dumps({"version": 1} | asdict(self))

    @staticmethod
    def stored(scene: Scene) -> "Outcome | None":
        fields = json.loads(scene.get(OUTCOME_PROPERTY, "{}"))
        return Outcome(**fields) if fields.pop("version", None) == 1 else None


@dataclass
class BakedCloth:
    name: str
    file: Path
    frames: range


def bake(
    scene: Scene, kiln: str = "", quality: str = "film", threads: int = 0, blend: Path | None = None
) -> Job[Outcome]:
    """`blend` is where the scene will be saved, if not where it was."""
    settings.register()
    with tempfile.TemporaryDirectory(prefix="kiln-blender-") as folder:
        baking = Baking(scene.name, program.find(kiln), Path(folder), quality, threads)
        return (yield from baking.run(blend or (Path(bpy.data.filepath) if bpy.data.filepath else None)))


class Baking:
    """The rigid bodies, and then each cloth. The scene is changed only once all have succeeded."""

    def __init__(self, scene_name: str, kiln: str, folder: Path, quality: str, threads: int) -> None:
        self.scene_name, self.kiln, self.folder, self.quality, self.threads = scene_name, kiln, folder, quality, threads
        self.motion: Motion | None = None
        self.cloths: list[BakedCloth] = []
        self.outcome = Outcome("")

    @property
    def scene(self) -> Scene:
        """An undo while kiln runs voids any reference."""
        scene = bpy.context.scene
        if scene.name != self.scene_name or (self.motion and scene.rigidbody_world is None):
            raise BakeError(
                f'the scene "{self.scene_name}" was left or lost its rigid bodies while kiln ran; bake again'
            )
        return scene

    def run(self, blend: Path | None) -> Job[Outcome]:
        notes, outcome = Notes(), self.outcome
        names = [obj.name for obj in cloths_of(self.scene, notes)]
        outcome.notes += notes.lines()
        if names and blend is None:
            raise BakeError(f"{listed(names)}: baked cloth is stored beside the .blend; save the file first")
        try:
            yield from self._bodies()
        except NothingMoves as error:
            if not names:
                raise BakeError("\n".join([str(error), *outcome.notes])) from error
            outcome.notes += error.notes
        for index in range(len(names)):
            yield from self._cloth(names[index:])

        scene = self.scene
        with frame_kept(scene), Draft(scene) as draft:
            if self.motion:
                with originals.uncovered(scene):
                    yield from draft.write(self.motion)
            objects = self._cloth_objects(names)
            files = [keep(cloth.file, blend.with_name(f"{blend.stem}_kiln")) for cloth in self.cloths if blend]
            outcome.notes += draft.commit()
            for obj, file, cloth in zip(objects, files, self.cloths, strict=True):
                cloth_cache.put_on(obj, file, cloth.frames[0])
        outcome.summary, outcome.notes = self._summary(), list(dict.fromkeys(outcome.notes))
        outcome.store(scene)
        return outcome

    def _bodies(self) -> Job[None]:
        exported = yield from export(self.scene, self.quality)
        # This refuses before the wait what would be refused after it.
        objects_named([each.name for each in exported.actives.values()] + [w.name for w in exported.wholes.values()])
        outputs = ["frames.csv", "shot.kiln"] if exported.wholes else ["frames.csv"]
        self.outcome.notes += exported.notes
        self.outcome.warnings += yield from program.bake(
            self.kiln, self.folder, exported.document, outputs, self.threads
        )
        cut: list[Piece] = []
        if exported.wholes:
            command = [self.kiln, "export", "shot.kiln", "-o", "pieces.glb", f"--frames={exported.frames[0]}"]
            yield from program.run(command, self.folder, exported.document)
            cut = read_pieces(self.folder / "pieces.glb", exported.metres)
        bodies = [*exported.actives, *(piece.body for piece in cut)]
        tracks = yield from program.read_tracks(self.folder / "frames.csv", bodies, exported.frames)
        self.motion = Motion(exported, tracks, cut)

    def _cloth(self, waiting: list[str]) -> Job[None]:
        """Bakes the first of them, with all that is baked so far playing around it."""
        scene = self.scene
        with frame_kept(scene), Draft(scene) as draft, originals.uncovered(scene), ExitStack() as stack:
            if self.motion:
                yield from draft.write(self.motion)
            stack.enter_context(draft.tried())
            for obj, cloth in zip(self._cloth_objects([c.name for c in self.cloths]), self.cloths, strict=True):
                stack.callback(obj.modifiers.remove, cloth_cache.add_player(obj, cloth.file, cloth.frames[0]))
            obj, *later = self._cloth_objects(waiting)
            ignored = {*later, *draft.fractures, *pieces_in(scene)}
            exported = yield from export_cloth(scene, obj, ignored, self.quality)
        (self.folder / MESH_FILE).write_text(exported.mesh, encoding="utf-8")
        self.outcome.notes += exported.notes
        self.outcome.warnings += yield from program.bake(
            self.kiln, self.folder, exported.document, ["world.pc2"], self.threads
        )
        file = yield from localise(self.folder / "world.pc2", self.folder, exported.name, exported.matrices)
        self.cloths.append(BakedCloth(exported.name, file, exported.frames))

    @staticmethod
    def _cloth_objects(names: list[str]) -> list[Object]:
        objects = objects_named(names)
        if bare := [obj.name for obj in objects if not modifier_of(obj, "CLOTH")]:
            raise BakeError(f"{listed(bare)}: its Cloth was removed while kiln ran; bake again")
        return objects

    def _summary(self) -> str:
        motion = self.motion
        bodies, cut = (len(motion.export.actives), len(motion.pieces)) if motion else (0, 0)
        counts = ((bodies, "body", "bodies"), (cut, "piece", "pieces"), (len(self.cloths), "cloth", "cloths"))
        things = ", ".join(f"{count} {one if count == 1 else many}" for count, one, many in counts if count)
        spans = [cloth.frames for cloth in self.cloths] + ([motion.export.frames] if motion else [])
        return f"baked {things}, frames {min(span[0] for span in spans)} to {max(span[-1] for span in spans)}"


def restore(scene: Scene) -> Outcome:
    outcome = Outcome("restored the set-up", originals.restore(scene))
    scene.pop(OUTCOME_PROPERTY, None)
    scene.frame_set(scene.frame_current, subframe=scene.frame_subframe)
    return outcome


def finish(job: Job[Result]) -> Result:
    """Runs a job to its end, where there is no interface to keep alive."""
    try:
        while True:
            if next(job).waiting:
                time.sleep(POLL_SECONDS)
    except StopIteration as end:
        result: Result = end.value
        return result
    finally:
        job.close()

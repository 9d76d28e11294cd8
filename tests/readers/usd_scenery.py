"""What OpenUSD shows of a stage, and stages for kiln to import."""

import itertools
import json
import math
import os
import subprocess
import tempfile
from pathlib import Path

from bakes import WORK, run
from pxr import Gf, Usd, UsdGeom, UsdSkel

HEADER = '#usda 1.0\n(\n defaultPrim = "Set"\n metersPerUnit = 0.01\n upAxis = "Z"\n timeCodesPerSecond = 24\n %s\n)\n'

# Its origin is at a corner, and no turn or mirror leaves it as it was.
WEDGE = """
    point3f[] points = [(0, 0, 0), (30, 0, 0), (0, 20, 0), (0, 0, 10)]
    int[] faceVertexCounts = [3, 3, 3, 3]
    int[] faceVertexIndices = [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3]
"""


def ops(**values: object) -> str:
    """xformOps, outermost first. A dictionary holds time samples."""
    types = {"translate": "double3", "orient": "quatf", "transform": "matrix4d"}
    lines = []
    for name, value in values.items():
        kind = types.get(name, "float3" if name == "scale" or name[-3:].isupper() else "float")
        lines.append(f"{kind} xformOp:{name}{'.timeSamples' * isinstance(value, dict)} = {value}")
    order = json.dumps([f"xformOp:{name}" for name in values])
    return "\n" + "\n".join([*lines, f"uniform token[] xformOpOrder = {order}"]) + "\n"


def prim(kind: str, name: str, *body: str, metadata: str = "") -> str:
    return f'def {kind} "{name}" (\n{metadata}\n)\n{{\n' + "\n".join(body) + "\n}\n"


def wedge(name: str, *body: str, metadata: str = "") -> str:
    return prim("Mesh", name, WEDGE, *body, metadata=metadata)


class Job:
    """A folder with a user's files."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=WORK.name))

    def stage(self, name: str, *prims: str, metadata: str = "") -> Path:
        (self.folder / name).write_text(HEADER % metadata + prim("Xform", "Set", *prims), encoding="utf-8")
        return self.folder / name

    def scene(self, *bodies: dict, **keys: object) -> Path:
        scene = {"kiln": 1, "time": {"fps": 24, "duration": 0.5, "start_frame": 0}, "bodies": bodies, **keys}
        (self.folder / "scene.json").write_text(json.dumps(scene))
        return self.folder / "scene.json"

    def kiln(self, *words: object) -> subprocess.CompletedProcess:
        command = [os.environ["KILN"], *map(str, words)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", check=False)

    def bake(self, *bodies: dict, **keys: object) -> Usd.Stage:
        run(os.environ["KILN"], "bake", self.scene(*bodies, **keys), "-o", self.folder / "shot.kiln")
        return Usd.Stage.Open(str(self.export("whole.usda")))

    def export(self, name: str, *options: str) -> Path:
        """Into a new folder, since OpenUSD keeps the layers that it has read."""
        path = Path(tempfile.mkdtemp(dir=self.folder)) / name
        run(os.environ["KILN"], "export", self.folder / "shot.kiln", "-o", path, *options)
        return path


def points_below(top: Usd.Prim, frame: float, base: Gf.Matrix4d, purpose: str) -> list[Gf.Vec3d]:
    points = []
    defined = Usd.PrimIsActive & Usd.PrimHasDefiningSpecifier & ~Usd.PrimIsAbstract
    prims = iter(Usd.PrimRange(top, Usd.TraverseInstanceProxies(defined)))
    for each in prims:
        shown = UsdGeom.Imageable(each)
        if shown and shown.GetVisibilityAttr().Get(frame) == "invisible":
            prims.PruneChildren()
        elif each.IsA(UsdGeom.PointInstancer):
            prims.PruneChildren()
            instancer, world = UsdGeom.PointInstancer(each), shown.ComputeLocalToWorldTransform(frame) * base
            matrices = instancer.ComputeInstanceTransformsAtTime(frame, frame, applyMask=instancer.IgnoreMask)
            mask = instancer.ComputeMaskAtTime(frame) or [True] * len(matrices)
            prototypes = [each.GetStage().GetPrimAtPath(path) for path in instancer.GetPrototypesRel().GetTargets()]
            for matrix, index, is_shown in zip(matrices, instancer.GetProtoIndicesAttr().Get(frame), mask, strict=True):
                undone = UsdGeom.XformCache(frame).GetLocalToWorldTransform(prototypes[index]).GetInverse()
                points += points_below(prototypes[index], frame, undone * matrix * world, purpose) * is_shown
        elif each.IsA(UsdGeom.Mesh) and shown.ComputePurpose() in ("default", purpose):
            world = shown.ComputeLocalToWorldTransform(frame) * base
            points += [world.Transform(Gf.Vec3d(p)) for p in UsdGeom.Mesh(each).GetPointsAttr().Get(frame) or []]
    return points


def shown_points(stage: Usd.Stage, frame: float, purpose: str = "render") -> list[tuple]:
    """Of all meshes, in metres with y up."""
    points = points_below(
        stage.GetPseudoRoot(), frame, Gf.Matrix4d().SetScale(UsdGeom.GetStageMetersPerUnit(stage)), purpose
    )
    return [(x, z, -y) if UsdGeom.GetStageUpAxis(stage) == "Z" else (x, y, z) for x, y, z in points]


def skinned(stage: Usd.Stage) -> Usd.Stage:
    flat = Usd.Stage.Open(stage.Flatten())
    UsdSkel.BakeSkinning(flat.Traverse())
    return flat


def gap(some: list[tuple], others: list[tuple], reach: float = 1e-3) -> float:
    """How far a point of one list is from all of the other's, at most. It may be infinite beyond half of `reach`."""

    def one_way(points: list[tuple], targets: list[tuple]) -> float:
        cells = {}
        for target in set(targets):
            cells.setdefault(tuple(math.floor(x / reach) for x in target), []).append(target)

        def miss(point: tuple) -> float:
            around = itertools.product(*({math.floor(x / reach + side) for side in (-0.5, 0.5)} for x in point))
            return min((math.dist(point, near) for cell in around for near in cells.get(cell, ())), default=math.inf)

        return max(map(miss, points), default=math.inf)

    return max(one_way(some, others), one_way(others, some))

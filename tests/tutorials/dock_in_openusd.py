"""Checks the lighting stage of docs/guide/usd-set.md against the bake's CSV file. Takes their folder."""

import csv
import math
import sys

from pxr import Usd, UsdGeom

stage = Usd.Stage.Open(f"{sys.argv[1]}/lighting.usda")
cans = UsdGeom.PointInstancer(stage.GetPrimAtPath("/Dock/props/cans"))


def place_of(path: str, frame: float) -> tuple[float, float, float]:
    """In metres, with y up."""
    if "[" in path:
        matrix = cans.ComputeInstanceTransformsAtTime(frame, frame)[int(path[path.index("[") + 1])]
    else:
        matrix = UsdGeom.Xformable(stage.GetPrimAtPath(path)).ComputeLocalToWorldTransform(frame)
    x, y, z = matrix.ExtractTranslation() / 100
    return x, z, -y


with open(f"{sys.argv[1]}/shot.csv", encoding="utf-8", newline="") as file:
    rows = list(csv.DictReader(file))
paths = {row["body"] for row in rows}
assert len(paths) == 10, paths
for row in rows:
    assert math.dist(place_of(row["body"], float(row["frame"])), [float(row[f"p{a}"]) for a in "xyz"]) < 1e-5, row
assert all(math.dist(place_of(path, 1001), place_of(path, 1049)) > 0.1 for path in paths), "a prop was not hit"

red = stage.GetPrimAtPath("/Dock/props/crate_3")
assert red.IsInstance() and red.GetVariantSet("paint").GetVariantSelection() == "red"
assert not stage.GetPrimAtPath("/kiln")

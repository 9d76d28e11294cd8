"""OpenVDB and Blender read the volumes, and OpenUSD finds them from a layer."""

import json
import os
import tempfile
import unittest
from pathlib import Path

from bakes import HERE, WORK, run
from pxr import Usd, UsdVol

SCENE = {
    "kiln": 1,
    "units": "cm",
    "up": "z",
    "time": {"fps": 10, "duration": 0.5, "time_scale": 0.5, "samples_per_frame": 2},
    "air": {"cell_size": 8},
    "particles": [{"name": "fire", "type": "fire", "position": [-30, 10, 0], "start": 0.06}],
}
FRAMES = [1 + sample / 2 for sample in range(11)]
GRIDS = ["density", "temperature", "velocity"]
LIST_GRIDS = """import bpy, sys
volume = bpy.data.volumes.new("air")
volume.filepath = sys.argv[-1]
volume.grids.load()
print("loaded", [grid.name for grid in volume.grids if grid.load()])"""


class VolumesTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(dir=WORK.name))
        (cls.folder / "air").mkdir()
        (cls.folder / "scene.json").write_text(json.dumps(SCENE))
        names = ("a.kiln", "a.usda", "a.usdc", "air/a@.##.vdb")
        outputs = [word for name in names for word in ("-o", cls.folder / name)]
        run(os.environ["KILN"], "bake", cls.folder / "scene.json", *outputs)
        cls.files = [cls.folder / "air" / f"a@.{int(frame):02}{'.50' if frame % 1 else ''}.vdb" for frame in FRAMES]

    def test_openvdb_reads_every_cell_of_the_cache(self):
        read = json.loads(run("/usr/bin/python3", HERE / "openvdb_cells.py", self.folder / "a.kiln", 0.5, *self.files))
        self.assertEqual([file["frame"] for file in read], FRAMES)
        self.assertEqual(read[0]["cells"], 0)
        self.assertGreater(read[-1]["cells"], 20)
        self.assertEqual(read[-1]["classes"], ["fog volume", "fog volume", "unknown"])
        self.assertEqual((read[-1]["units"], read[-1]["up"]), ("cm", "z"))

    def test_blender_loads_the_grids(self):
        script = ["--python-exit-code", 1, "--python-expr", LIST_GRIDS, "--", self.files[-1]]
        said = run("env", f"PATH={os.defpath}", "blender", "-b", "--factory-startup", *script)
        self.assertIn(f"loaded {GRIDS}", said)

    def test_a_layer_leads_to_the_file_of_each_sample(self):
        for name in ("a.usda", "a.usdc"):
            stage = Usd.Stage.Open(str(self.folder / name))
            volume = UsdVol.Volume(stage.GetPrimAtPath("/kiln/air"))
            self.assertCountEqual(volume.GetFieldPaths(), GRIDS)
            for grid, path in volume.GetFieldPaths().items():
                field = UsdVol.OpenVDBAsset(stage.GetPrimAtPath(path))
                self.assertEqual(field.GetFieldNameAttr().Get(), grid)
                self.assertEqual([Path(field.GetFilePathAttr().Get(at).resolvedPath) for at in FRAMES], self.files)
            low, high = volume.GetExtentAttr().Get(FRAMES[-1])
            self.assertTrue(all(a < at < b for a, at, b in zip(low, (-30, 10, 1), high, strict=True)), (low, high))

"""Headless Chromium plays the preview."""

import json
import math
import os
import shutil
import struct
import unittest
from typing import Any

from bakes import CENTRE_LIMIT, HERE, POSE_LIMIT, Bake, bakes, probes, run
from review_pages import review_pages


def use_preview(bake: Bake, *options: str) -> dict[str, Any]:
    page = bake.export("shot.html")
    return json.loads(run("node", HERE / "drive_preview.cjs", shutil.which("chromium"), page, "</script>", *options))


class PreviewTest(unittest.TestCase):
    def test_it_plays_and_matches_the_cache(self):
        for bake in bakes():
            seen = use_preview(bake, "--shortcuts")
            self.assertEqual((seen["errors"], seen["glError"], seen["requests"], seen["idle"]), ([], 0, 1, []))
            self.assertEqual(
                seen["frames"], {"Home": 1001, "ArrowRight": 1002, "End": bake.frames[-1], "scrubbed": 1001}
            )
            self.assertEqual(seen["typed"], {"text": "fc g", "undisturbed": True, "afterEscape": ""})
            self.assertEqual((seen["clicked"], seen["deadKeys"]), ("</script>", []))
            states = {(sample["frame"], body["name"]): body for sample in seen["states"] for body in sample["bodies"]}

            def read(*key, states=states, bake=bake):
                return probes(states[key]["position"], states[key]["rotation"], 1 / bake.metres)

            self.assertLess(bake.worst_error(read), POSE_LIMIT)
            self.assertLess(bake.worst_wheel_error(read), CENTRE_LIMIT)
            for key, row in bake.rows.items():
                self.assertEqual(states[key]["asleep"], row["asleep"] == "1")
                self.assertLess(math.dist(states[key]["velocity"], bake.values(*key, "v")) * bake.metres, 1e-3)
            for frame in bake.frames:
                self.assertEqual(states[frame, "late"]["present"], (frame, "late") in bake.rows)

    def test_it_lists_the_warnings(self):
        warnings = use_preview(Bake(10, "m", "y"))["warnings"]
        self.assertTrue(any('"wheel" turns 229 degrees' in warning for warning in warnings), warnings)

    def test_a_wedges_controls_leave_the_shortcuts_working(self):
        bake = bakes()[0]
        folder = bake.folder / "wedge"
        run(os.environ["KILN"], "wedge", bake.scene, "-o", folder, "--vary", "materials.red.friction=0.2,0.5")
        seen = json.loads(run("node", HERE / "drive_preview.cjs", shutil.which("chromium"), folder / "wedge.html"))
        self.assertEqual((seen["errors"], seen["glError"], seen["slid"], seen["deadKeys"]), ([], 0, 1, []))

    def test_a_shot_can_be_reviewed(self) -> None:
        run("node", HERE / "review_preview.cjs", shutil.which("chromium"), review_pages())  # which asserts as it goes

    def test_a_contact_sheet_has_a_cell_for_each_frame(self):
        preview = bakes()[0].export("sheet.html")
        picture = preview.with_suffix(".png")
        run(HERE.parents[1] / "scripts/contact-sheet", preview, picture, "--frames", "1001,1020", "--width", 160)
        self.assertEqual(struct.unpack(">II", picture.read_bytes()[16:24]), (2 * 160 + 4, 100))
        with self.assertRaisesRegex(AssertionError, "frame 7 is not among 1001 to"):
            run(HERE.parents[1] / "scripts/contact-sheet", preview, picture, "--frames", "7")

"""A field counts where Blender's own bake counts it."""

import tempfile
from pathlib import Path

import bpy
from staging import add_body, assign, new_scene, play
from support import BakeTest, add_collection, add_field, animate, bake_now, reopen


def layer(*names):
    found = bpy.context.view_layer.layer_collection
    for name in names:
        found = found.children[name]
    return found


def root():
    return bpy.context.scene.collection


def weights():
    return bpy.context.scene.rigidbody_world.effector_weights


# The wind is in `inner`, which is in `outer`.
HIDINGS = {
    "nothing": lambda wind, inner, outer: None,
    "object, viewports": lambda wind, inner, outer: assign(wind, hide_viewport=True),
    "object, renders": lambda wind, inner, outer: assign(wind, hide_render=True),
    "object, eye": lambda wind, inner, outer: wind.hide_set(True),
    "inner, viewports": lambda wind, inner, outer: assign(inner, hide_viewport=True),
    "outer, viewports": lambda wind, inner, outer: assign(outer, hide_viewport=True),
    "inner, renders": lambda wind, inner, outer: assign(inner, hide_render=True),
    "inner, eye": lambda wind, inner, outer: assign(layer("outer", "inner"), hide_viewport=True),
    "inner, excluded": lambda wind, inner, outer: assign(layer("outer", "inner"), exclude=True),
    "outer, excluded": lambda wind, inner, outer: assign(layer("outer"), exclude=True),
    "inner, included again": lambda wind, inner, outer: (
        assign(layer("outer"), exclude=True), assign(layer("outer", "inner"), exclude=False)
    ),
    "also in the scene": lambda wind, inner, outer: (assign(inner, hide_viewport=True), root().objects.link(wind)),
    "also in outer": lambda wind, inner, outer: (assign(inner, hide_viewport=True), outer.objects.link(wind)),
    "in no scene": lambda wind, inner, outer: root().children.unlink(outer),
    "no weight": lambda wind, inner, outer: assign(weights(), wind=0),
    "negative weight": lambda wind, inner, outer: assign(weights(), all=-1),
    "no effect on location": lambda wind, inner, outer: assign(wind.field, apply_to_location=False),
}  # fmt: skip


class Presence(BakeTest):
    def stage(self):
        new_scene(10).use_gravity = False
        add_body("box", (0, 0, 0))
        return add_field("WIND", strength=300)

    def compare(self):
        """Returns whether the box moved, and the outcome."""
        box = bpy.data.objects["box"]
        bpy.ops.ptcache.bake_all()
        expected = play([box])
        outcome = bake_now("draft")
        self.assert_tracks_match(expected, play([box]), 0.03)
        return expected["box"][-1].translation.length > 0.1, outcome

    def test_every_way_to_hide_a_field(self):
        for chosen in (None, "outer", "inner"):
            answers = set()
            for name, hide in HIDINGS.items():
                with self.subTest(name, effector_collection=chosen):
                    wind = self.stage()
                    outer = add_collection("outer", root())
                    inner = add_collection("inner", outer, wind)
                    weights().collection = chosen and bpy.data.collections[chosen]
                    hide(wind, inner, outer)
                    moved, outcome = self.compare()
                    answers.add(moved)
                    self.assertEqual(outcome.notes, [])
            self.assertEqual(answers, {True, False})

    def test_keys_that_switch_a_field(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        for path, first, later, blows in (
            ("hide_viewport", False, True, True), ("hide_viewport", True, False, False),
            ("field.type", "NONE", "WIND", False), ("field.type", "WIND", "NONE", True),
        ):  # fmt: skip
            with self.subTest(path, first=first):
                animate(self.stage(), path, {6: later, 1: first})
                reopen(folder / "keyed.blend")
                moved, outcome = self.compare()
                self.assertEqual(moved, blows)
                if first != "WIND":
                    self.assert_noted(outcome, "Wind", "first frame decides")

    def test_a_field_with_no_strength_still_drags(self):
        for kind, settings in (("WIND", {"flow": 2}), ("FORCE", {"flow": 2}), ("VORTEX", {}), ("HARMONIC", {})):
            with self.subTest(kind):
                new_scene(15).rigidbody_world.substeps_per_frame = 60
                add_field(kind, strength=0, **settings)
                self.assert_like_blender([add_body("box", (1, 0, 0))], tolerance=0.05)

    def test_the_fields_of_particles_are_noted(self):
        self.stage()
        emitter = add_body("emitter", (9, 0, 0), type="PASSIVE")
        emitter.modifiers.new("sparks", "PARTICLE_SYSTEM").particle_system.settings.force_field_1.type = "FORCE"
        self.assert_noted(bake_now("draft"), "emitter", "particles")

    def test_a_field_that_has_no_weight_gets_no_note(self):
        self.stage()
        for kind in ("TURBULENCE", "MAGNET", "LENNARDJ"):
            add_field(kind)
        assign(weights(), turbulence=0, magnetic=0, lennardjones=0)
        self.assertEqual(self.compare()[1].notes, [])

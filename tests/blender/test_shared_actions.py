"""Objects that share an action, directly or in the NLA, each move as in Blender's own bake."""

from kiln_blender.bake import restore
from staging import add_body, assign, new_scene, play
from support import BakeTest, add_empty, animate, bake_now
from test_round_trip import everything


def add_strip(obj, action, start=1, **settings):
    track = obj.animation_data_create().nla_tracks.new()
    track.strips.new("strip", start, action)
    assign(track, **settings)


class SharedActions(BakeTest):
    def setUp(self):
        self.scene = new_scene(15)
        self.scene.rigidbody_world.substeps_per_frame = 60
        self.objects = []
        first = self.add("first")
        animate(first, "location", {1: (0, 0, 0), 8: (2, 0, 1)})
        animate(first, "rigid_body.kinematic", {1: True, 6: False})
        self.throw = first.animation_data.action

    def add(self, name, action=None, maker=add_body, **settings):
        obj = maker(name, (0, 0, 0), **settings)
        obj.delta_location.y = 4 * len(self.objects)
        obj.animation_data_create().action = action
        self.objects.append(obj)
        return obj

    def check(self):
        self.scene.frame_set(1)
        before = everything()
        self.assertEqual(self.assert_like_blender(self.objects, tolerance=0.01).notes, [])
        once = play(self.objects)
        bake_now()
        self.assertEqual(once, play(self.objects))
        self.assertEqual(restore(self.scene).notes, [])
        self.assertEqual(before, everything())

    def test_simulated_and_keyed_objects(self):
        self.add("second", self.throw)
        self.add("passive", self.throw, type="PASSIVE")
        self.add("empty", self.throw, add_empty)
        add_strip(self.add("strip"), self.throw)
        add_strip(self.add("late strip"), self.throw, 4)
        add_strip(self.add("stashed", self.throw), self.throw, 4, mute=True)
        self.check()

    def test_a_solo_track(self):
        other = self.throw.copy()
        other.fcurves[0].keyframe_points[1].co.y = -5
        soloist = self.add("soloist", other)
        add_strip(soloist, self.throw, is_solo=True)
        add_strip(soloist, other)
        self.check()
        tracks = soloist.animation_data.nla_tracks
        self.assertEqual([(track.is_solo, track.mute) for track in tracks], [(True, False), (False, False)])

    def test_a_muted_group(self):
        self.throw.groups.new("Object Transforms").mute = True
        self.add("second", self.throw)
        self.check()

    def test_a_bake_that_was_linked_to_another_object_is_not_taken_for_an_edit(self):
        second = self.add("second", self.throw)
        bake_now()
        second.animation_data.action = self.objects[0].animation_data.action
        self.assertEqual(restore(self.scene).notes, [])
        self.assertEqual([obj.animation_data.action for obj in self.objects], [self.throw] * 2)

    def test_a_blended_action_is_noted(self):
        animate(self.objects[0], "color", {1: (1, 0, 0, 1), 9: (0, 0, 1, 1)})
        blended = self.add("blended", self.throw)
        add_strip(blended, self.throw)
        blended.animation_data.action_influence = 0.5
        self.assertEqual(len(bake_now().notes), 1)
        self.assert_noted(bake_now(), "blended", "full influence")

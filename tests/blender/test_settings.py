"""Each setting means in kiln what it means in Blender's own simulation."""

import math

import bpy
from mathutils import Euler, Vector
from staging import add_body, add_constraint, assign, mesh_of, new_scene, play
from support import BakeTest, add_field, add_floor, animate, bake_now


def fine_scene(frames=25):
    scene = new_scene(frames)
    assign(scene.rigidbody_world, substeps_per_frame=60, solver_iterations=30)
    return scene


def collections(*numbers):
    return [i in numbers for i in range(20)]


class Bodies(BakeTest):
    def test_every_shape_rests_at_its_height(self):
        fine_scene()
        add_floor()
        bodies = []
        for i, shape in enumerate(("BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONE", "CONVEX_HULL", "MESH")):
            bodies.append(add_body(shape, (3 * i, 0, 1.5), shape, (0.8, 0.8, 1.2), use_margin=True, collision_margin=0))
            bodies[-1].scale = (1.2, 1.2, 1.2)
        expected = play(bodies)
        self.assertEqual(bake_now().warnings, [])
        for name, track in play(bodies).items():
            self.assertAlmostEqual(track[-1].translation.z, 0.72, delta=1e-3, msg=name)
            self.assertAlmostEqual(expected[name][-1].translation.z, 0.72, delta=0.05, msg=name)

    def test_compound_has_its_children_and_not_its_own_mesh(self):
        fine_scene()
        add_floor()
        table = add_body("table", (0, 0, 2), "COMPOUND", (9, 9, 9))
        table.scale = (1.5, 1.5, 1.5)
        legs = [add_body("leg", (x, 0, -0.3), shape, (0.4, 0.4, 1)) for x, shape in ((-1, "BOX"), (1, "CYLINDER"))]
        for leg in legs:
            leg.parent = table
        self.assertAlmostEqual(play([table])["table"][-1].translation.z, 1.2, delta=0.02)
        self.assertEqual(bake_now().notes, [])
        heights = [round(track[-1].translation.z, 3) for track in play([table, *legs]).values()]
        self.assertEqual(heights, [1.2, 0.75, 0.75])
        self.assertIsNone(legs[0].animation_data)

    def test_flat_floors_and_a_closed_room(self):
        new_scene(20)
        balls = []
        for i, shape in enumerate(("BOX", "CONVEX_HULL", "MESH", "CYLINDER")):
            add_body(shape, (5 * i, 0, 0), shape, type="PASSIVE").data = mesh_of("PLANE", (3, 3, 1))
            balls.append(add_body("ball", (5 * i, 0, 1), "SPHERE"))
        add_body("room", (0, 9, 2), "MESH", (4, 4, 4), type="PASSIVE")
        balls.append(add_body("ball", (0, 9, 1), "SPHERE"))
        self.assertEqual(bake_now().warnings, [])
        for track in play(balls).values():
            self.assertAlmostEqual(track[-1].translation.z, 0.5, delta=1e-3)

    def test_mesh_source_and_hidden_colliders(self):
        fine_scene()
        balls = []
        for i, source in enumerate(("BASE", "DEFORM", "FINAL")):
            stand = add_body(source, (5 * i, 0, 0), "CONVEX_HULL", (2, 2, 1), type="PASSIVE", mesh_source=source)
            assign(stand.modifiers.new("lift", "DISPLACE"), direction="Z", strength=1)
            stand.modifiers.new("pile", "ARRAY").relative_offset_displace = (0, 0, 1)
            stand.hide_viewport = True
            balls.append(add_body("ball", (5 * i, 0, 3), "SPHERE"))
        bake_now()
        self.assertEqual([round(track[-1].translation.z, 3) for track in play(balls).values()], [1, 1.5, 2.5])
        self.assertTrue(bpy.data.objects["DEFORM"].modifiers["pile"].show_viewport)

    def test_friction_and_bounce_multiply(self):
        scene = fine_scene()
        scene.gravity = (5, 0, -9.81)
        add_floor(friction=0.5, restitution=0.7)
        bodies = [
            add_body("like the floor", (0, 0, 0.1), size=(1, 1, 0.2), friction=0.5, restitution=0.7),
            add_body("slippery", (0, 3, 0.1), size=(1, 1, 0.2), friction=0.2),
        ]
        balls = [add_body("ball", (0, 9 * e, 1.5), "SPHERE", friction=0.5, restitution=e) for e in (0.7, 1)]
        self.assert_like_blender(bodies)
        # Blender bounces erratically, and often not at all, so here the judge is the rule itself.
        for ball, track in zip(balls, play(balls).values(), strict=True):
            peak = max(matrix.translation.z - 0.5 for matrix in track[12:])
            self.assertAlmostEqual(peak, (0.7 * ball.rigid_body.restitution) ** 2, delta=0.003)

    def test_damping_collections_locks_and_deactivation(self):
        fine_scene()
        add_floor(collision_collections=collections(0, 3))
        damped = add_body("damped", (0, 0, 9), linear_damping=0.8)
        ghost = add_body("ghost", (3, 0, 1), collision_collections=collections(1))
        loner = add_body("loner", (6, 0, 1), collision_collections=collections())
        shared = add_body("shared", (9, 0, 1), collision_collections=collections(1, 3))
        asleep = add_body("asleep", (12, 0, 3), use_deactivation=True, use_start_deactivated=True)
        held = add_body("not dynamic", (15, 0, 3), enabled=False)
        locked = add_body("locked", (18, 0, 3))
        locked.lock_location[2] = True
        upright = add_body("upright", (21, 0, 1.5))
        assign(upright, rotation_euler=(0.5, 0, 0), lock_rotation=(True, True, True))
        self.assert_like_blender([damped, ghost, loner, shared, upright], [asleep, held, locked])

    def test_origin_is_the_centre_of_mass(self):
        new_scene(30)
        add_floor()
        add_body("ledge", (-0.7, 0, 0.5), type="PASSIVE")
        plank = add_body("plank", (-0.7, 0, 1.1), "CONVEX_HULL")
        plank.data = mesh_of("BOX", (3, 0.5, 0.2), (1.2, 0, 0))
        bake_now()
        self.assertLess((play([plank])["plank"][-1].translation - plank.location).length, 1e-3)

    def test_animated_bodies_push_and_are_released(self):
        fine_scene()
        add_floor(friction=1)
        pusher = add_body("pusher", (0, 0, 0.6), type="PASSIVE", kinematic=True, friction=0)
        animate(pusher, "location", {1: (0, 0, 0.6), 25: (1.5, 0, 0.6)}, "BEZIER")
        crate = add_body("crate", (1.2, 0, 0.25), size=(1, 1, 0.5), friction=0.8)
        thrown = add_body("thrown", (0, 5, 3), "SPHERE", angular_damping=0.5)
        animate(thrown, "location", {1: (0, 5, 3), 9: (1, 5, 4), 25: (1, 5, 4)})
        animate(thrown, "rotation_euler", {1: (0, 0, 0), 9: (0, 1, 0)})
        animate(thrown, "rigid_body.kinematic", {1: True, 10: False})
        dropped = add_body("dropped", (0, 9, 5))
        animate(dropped, "rigid_body.enabled", {1: False, 12: True})
        self.assertEqual(self.assert_like_blender([pusher, crate, thrown, dropped]).notes, [])

    def test_a_bone_throws_a_body_that_tows_another(self):
        fine_scene(20)
        bpy.ops.object.armature_add()
        rig = bpy.context.object
        animate(rig, 'pose.bones["Bone"].location', {1: (0, 0, 0), 20: (3, 0, 0)})
        held, towed = add_body("held", (0, 0, 0)), add_body("towed", (0, 3, 1))
        assign(held, parent=rig, parent_type="BONE", parent_bone="Bone")
        animate(held, "rigid_body.kinematic", {1: True, 8: False})
        add_constraint("POINT", held, towed, (0, 1.5, 1))
        self.assert_like_blender([held, towed])

    def test_a_mesh_that_deforms_or_grows_lifts_a_ball(self):
        new_scene(25)
        table = add_body("table", (0, 0, 0), "MESH", (3, 3, 1), type="PASSIVE", use_deform=True)
        table.modifiers.new("lift", "DISPLACE").direction = "Z"
        animate(table, 'modifiers["lift"].strength', {1: 0, 25: 1})
        column = add_body("column", (6, 0, 0), "MESH", (3, 3, 1), type="PASSIVE", kinematic=True)
        animate(column, "scale", {1: (1, 1, 1), 25: (1, 1, 2)})
        balls = [add_body("ball", (x, 0.3, 1), "SPHERE") for x in (0, 6)]
        self.assertEqual(bake_now().notes, [])
        for track in play(balls).values():
            self.assertAlmostEqual(track[-1].translation.z, 1.5, delta=0.01)

    def test_clock_and_gravity(self):
        scene = fine_scene(30)
        assign(scene.render, fps=30, fps_base=1.001)
        scene.rigidbody_world.point_cache.frame_start = 6
        scene.rigidbody_world.time_scale = 1.7
        scene.rigidbody_world.effector_weights.gravity = 0.5
        scene.gravity = (1, 2, -6)
        self.assert_like_blender([add_body("box", (0, 0, 0))], tolerance=0.01)


class Constraints(BakeTest):
    """Each rig is turned, so that a wrong axis shows. A ball is the one shape whose inertia both programs agree on."""

    unit_scale = 1

    def setUp(self):
        self.scene = fine_scene()
        self.scene.unit_settings.scale_length = self.unit_scale
        self.bobs = []

    def rig(self, kind, name, arm=(0, 0, 0), turn=(1.2, 0.4, 0.3), **settings):
        place = Vector((5 * len(self.bobs), 0, 0))
        self.post = add_body("post", place, size=(0.1, 0.1, 0.1), type="PASSIVE")
        self.bobs.append(add_body(name, place + Euler(turn).to_matrix() @ Vector(arm), "SPHERE", mass=2))
        joint = add_constraint(kind, self.post, self.bobs[-1], place, **settings)
        joint.rotation_euler = turn
        return joint

    @staticmethod
    def limits(**ranges):
        """The axes that are not named are locked."""
        settings = {}
        for axis in (f"{way}_{axis}" for way in ("lin", "ang") for axis in "xyz"):
            span = ranges.get(axis, (0, 0))
            if span:
                settings |= {f"use_limit_{axis}": True, f"limit_{axis}_lower": span[0], f"limit_{axis}_upper": span[1]}
        return settings

    def test_types_and_limits(self):
        self.rig("POINT", "point", (1, 0, 0))
        self.rig("HINGE", "hinge", (1, 0, 0))
        self.rig("HINGE", "limited hinge", (1, 0, 0), **self.limits(ang_z=(-0.3, 0.7)))
        self.rig("SLIDER", "slider", **self.limits(lin_x=(-0.3, 0.7)))
        self.rig("PISTON", "piston", (0, 0, 0.3), **self.limits(lin_x=(-0.3, 0.7), ang_x=(-0.3, 0.7)))
        for kind in ("GENERIC", "GENERIC_SPRING"):
            for axis, arm in (("x", (0, 0, 1)), ("y", (1, 0, 0)), ("z", (1, 0, 0))):
                self.rig(kind, f"{kind} along {axis}", **self.limits(**{f"lin_{axis}": (-0.3, 0.7)}))
                self.rig(kind, f"{kind} about {axis}", arm, **self.limits(**{f"ang_{axis}": (-0.3, 0.7)}))
        self.assert_like_blender(self.bobs, tolerance=0.05)

    def test_springs(self):
        self.rig("GENERIC_SPRING", "coil", use_spring_y=True, spring_stiffness_y=50, spring_damping_y=3,
                 **self.limits(lin_y=None))  # fmt: skip
        self.rig("GENERIC_SPRING", "torsion", (1, 0, 0), use_spring_ang_z=True, spring_stiffness_ang_z=40,
                 spring_damping_ang_z=3, **self.limits(ang_z=None))  # fmt: skip
        self.assert_like_blender(self.bobs)

    def test_motors(self):
        self.scene.use_gravity = False
        for name, impulse in (("strong", 100), ("weak", 0.4)):
            self.rig("POINT", f"{name} wheel")
            add_constraint("MOTOR", self.post, self.bobs[-1], self.post.location, use_motor_ang=True,
                           motor_ang_target_velocity=2, motor_ang_max_impulse=impulse)  # fmt: skip
            self.rig("MOTOR", f"{name} ram", use_motor_lin=True, motor_lin_max_impulse=5 * impulse)
        joint = self.rig("MOTOR", "keyed ram", use_motor_lin=True, motor_lin_max_impulse=1000)
        animate(joint, "rigid_body_constraint.motor_lin_target_velocity", {1: 0, 12: 2, 20: -1})
        self.assert_like_blender(self.bobs)

    def test_breaking_under_a_steady_load(self):
        impulse = 2 * 9.81 / (24 * 60)
        self.rig("FIXED", "holds", turn=(0, 0, 0), use_breaking=True, breaking_threshold=1.3 * impulse)
        self.rig("FIXED", "breaks", turn=(0, 0, 0), use_breaking=True, breaking_threshold=0.7 * impulse)
        self.rig("FIXED", "off", (2, 0, 0), enabled=False)
        # kiln takes 10 ms to feel the load, which at the end is 0.12 of the fall of 4.9.
        self.assert_like_blender(self.bobs[1:], self.bobs[:1], tolerance=0.15)


class ConstraintsInCentimetres(Constraints):
    unit_scale = 0.01


class Fields(BakeTest):
    def check(self, kind, change=None, **settings):
        for unit_scale in (1, 0.1):
            scene = fine_scene()
            scene.use_gravity = False
            scene.unit_settings.scale_length = unit_scale
            field = add_field(kind, (0.2, 0.1, 0), **settings)
            field.rotation_euler = (0.3, 0.5, 0)
            if change:
                change(field)
            near, far = add_body("near", (1.5, 0.5, 0.5), mass=2), add_body("far", (-4, 1, 0), mass=0.5)
            outside = [far] if "distance_max" in settings else []
            outcome = self.assert_like_blender([near] if outside else [near, far], outside, tolerance=0.04)
            self.assertEqual(outcome.notes, [])

    def test_wind(self):
        self.check("WIND", strength=60)

    def test_force(self):
        self.check("FORCE", strength=40, use_max_distance=True, distance_max=3.5)

    def test_gravitation(self):
        self.check("FORCE", strength=150, use_gravity_falloff=True)

    def test_keyed_blast(self):
        self.check("FORCE", lambda field: animate(field, "field.strength", {4: 0, 6: 300, 9: 0}))

    def test_vortex(self):
        self.check("VORTEX", strength=7)

    def test_harmonic(self):
        self.check("HARMONIC", strength=20, harmonic_damping=0.05)

    def test_drag(self):
        fine_scene()
        add_field("DRAG", linear_drag=0.7, quadratic_drag=0.02)
        self.assert_like_blender([add_body("box", (0, 0, 0))])


class Losses(BakeTest):
    def test_what_is_not_carried_over_is_named(self):
        scene = new_scene(10)
        scene.frame_end = 20
        scene.unit_settings.scale_length = 0.5
        animate(scene, "gravity", {1: (0, 0, -9.81), 5: (0, 0, -1)})
        caught = add_body("caught", (0, 0, 0), restitution=1.5, use_margin=True)
        animate(caught, "rigid_body.kinematic", {1: False, 5: True})
        animate(caught, "rigid_body.mass", {1: 1, 5: 2})
        egg = add_body("egg", (5, 0, 0), "SPHERE")
        egg.scale = (1, 2, 1)
        add_body("hollow", (9, 0, 0), "COMPOUND")
        add_body("offset", (12, 0, 0)).data = mesh_of("BOX", (1, 1, 1), (0, 0, 0.5))
        animate(add_body("wall", (15, 0, 0), type="PASSIVE"), "location", {1: (15, 0, 0), 9: (16, 0, 0)})
        add_body("follower", (0, 9, 0), kinematic=True).constraints.new("COPY_ROTATION").target = egg
        add_constraint("FIXED", None, egg, (0, 0, 0))
        hinge = add_constraint("HINGE", caught, egg, (2, 0, 0), use_limit_ang_z=True, limit_ang_z_lower=math.pi / 8)
        animate(hinge, "rigid_body_constraint.enabled", {1: True, 5: False})
        add_field("TURBULENCE").name = "swirl"
        add_field("WIND", noise=1).name = "gale"
        outcome = bake_now()
        for name, words in (
            ("Shot", "ends at frame 10"), ("Shot", "animation of Gravity"), ("Shot", "4.905 m/s²"),
            ("caught", "stays free"), ("caught", "Bounciness"), ("caught", "Margin"), ("caught", "animation of Mass"),
            ("egg", "unevenly"), ("hollow", "no child"), ("offset", "Set Origin"), ("wall", "Animated is off"),
            ("egg fixed", "First and Second"), ("egg hinge", "widened"), ("egg hinge", "animation of Enabled"),
            ("swirl", "Turbulence"), ("gale", "Noise"), ("follower", "follows a simulated"),
        ):  # fmt: skip
            self.assert_noted(outcome, name, words)

    def test_kilns_warnings_are_passed_on(self):
        new_scene(5)
        add_floor()
        add_body("sunk", (0, 0, 0.2))
        bpy.ops.mesh.primitive_monkey_add(location=(5, 0, 3))
        add_body("monkey", (5, 0, 3), "MESH").data = bpy.context.object.data
        holes, overlap = bake_now().warnings
        self.assertRegex(holes, '^"monkey": the mesh is open.*close it$')
        self.assertRegex(overlap, '^frame 1: .*"sunk"')

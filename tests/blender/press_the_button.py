"""Usage: xvfb-run blender --enable-event-simulate KNOWN.blend -P press_the_button.py, with the add-on installed.

Uses the add-on in a real window: cancels a bake, finishes one, and undoes it.
"""

import os
import sys
import traceback

import bpy
from kiln_blender.ui import KILN_OT_bake


def add_cloth_and_fracture():
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=2, y_subdivisions=2, location=(0, 50, 0))
    bpy.data.objects["Grid"].modifiers.new("Cloth", "CLOTH")
    bpy.ops.mesh.primitive_cube_add(location=(0, 60, 0))
    cube = bpy.data.objects["Cube"]
    bpy.context.scene.rigidbody_world.collection.objects.link(cube)
    cube.kiln_fracture.enabled, cube.kiln_fracture.pieces = True, 2


def is_keyed():
    objects = bpy.data.objects
    signs = {objects["stone"].animation_data is not None, "kiln cloth" in objects["Grid"].modifiers}
    signs |= {objects["Cube"].hide_render, "Cube piece 0" in objects}
    assert len(signs) == 1, "only a part of the bake is there"
    return signs.pop()


def session():
    """Each yield hands control back to Blender's event loop."""
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "PROPERTIES")
    area.spaces.active.context = "SCENE"
    for viewport in (area for area in window.screen.areas if area.type == "VIEW_3D"):
        viewport.type = "INFO"  # Drawing it in software is slow.
    yield

    def press(operator, *arguments):
        with bpy.context.temp_override(window=window, area=area):
            return operator(*arguments)

    press(add_cloth_and_fracture)
    press(bpy.ops.ed.undo_push)
    assert press(bpy.ops.kiln.bake, "INVOKE_DEFAULT") == {"RUNNING_MODAL"}
    assert not bpy.ops.kiln.bake.poll(), "a second bake can start"
    while not KILN_OT_bake.progress.waiting:
        yield
    window.event_simulate("ESC", "PRESS")
    while KILN_OT_bake.progress:
        yield
    assert not is_keyed() and bpy.context.scene.rigidbody_world.enabled, "Esc did not cancel"

    press(bpy.ops.kiln.bake, "INVOKE_DEFAULT", True)
    turns_while_waiting = 0
    while KILN_OT_bake.progress:
        turns_while_waiting += KILN_OT_bake.progress.waiting
        yield
    assert turns_while_waiting > 0, "the interface stood still while kiln ran"
    assert is_keyed() and not bpy.context.scene.rigidbody_world.enabled
    yield
    press(bpy.ops.ed.undo)
    assert not is_keyed() and bpy.context.scene.rigidbody_world.enabled, "one undo did not take the bake off"


def advance(steps):
    try:
        next(steps)
        return 0.01
    except StopIteration:
        print("the button works", flush=True)
        os._exit(0)
    except Exception:
        traceback.print_exc()
        sys.stderr.flush()
        os._exit(1)


steps = session()
bpy.app.timers.register(lambda: advance(steps), persistent=True)

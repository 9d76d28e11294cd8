"""Usage: xvfb-run blender --enable-event-simulate KNOWN.blend -P press_the_button.py, with the add-on installed.

Uses the add-on in a real window: cancels a bake, finishes one, and undoes it.
"""

import os
import sys
import traceback

import bpy
from kiln_blender.ui import KILN_OT_bake


def is_keyed():
    return bpy.data.objects["stone"].animation_data is not None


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

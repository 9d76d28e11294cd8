"""The panels, their buttons and the add-on's preferences."""

import textwrap
import time
from typing import Any

import bpy
from bpy.props import StringProperty
from bpy.types import AddonPreferences, Context, Event, Object, Operator, Panel

from . import originals, settings
from .bake import Outcome, bake, finish, restore
from .messages import BakeError, Job, Progress
from .pieces import whole_of

SLICE_SECONDS = 0.05
MESSAGES_SHOWN = 12
PIXELS_IN_A_LETTER = 7


class KilnPreferences(AddonPreferences):
    bl_idname = __package__

    program: StringProperty(  # type: ignore[valid-type]
        name="kiln program", description="Leave it empty to find kiln on the PATH", subtype="FILE_PATH"
    )

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "program")


class KILN_OT_bake(Operator):
    """Simulate the rigid bodies, fractures and cloth with kiln, and put the result on them"""

    bl_idname = "kiln.bake"
    bl_label = "Bake with kiln"
    bl_options = {"REGISTER", "UNDO"}

    progress: Progress | None = None  # of the bake that is running

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("It needs Object Mode, and no other bake running")
        return bool(context.mode == "OBJECT" and KILN_OT_bake.progress is None)

    def execute(self, context: Context) -> set[str]:
        try:
            return _tell(self, finish(_job(context)))
        except (BakeError, OSError) as error:
            return _fail(self, context, error)

    def invoke(self, context: Context, event: Event) -> set[str]:
        if bpy.app.background:
            return self.execute(context)
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        self._job = _job(context)
        self._timer = context.window_manager.event_timer_add(SLICE_SECONDS / 2, window=context.window)
        KILN_OT_bake.progress = Progress("starting")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> set[str]:
        if event.type == "ESC" and event.value == "PRESS":
            self.cancel(context)
            self.report({"INFO"}, "kiln: cancelled, and nothing was changed")
            return {"CANCELLED"}
        if event.type == "TIMER":
            try:
                self._work(context)
            except StopIteration as end:
                self.cancel(context)
                return _tell(self, end.value)
            except (BakeError, OSError) as error:
                self.cancel(context)
                return _fail(self, context, error)
            except BaseException:
                self.cancel(context)
                raise
        # While the scene is being read or keyed, it must not be edited or saved.
        return {"PASS_THROUGH"} if KILN_OT_bake.progress and KILN_OT_bake.progress.waiting else {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        KILN_OT_bake.progress = None
        context.window_manager.event_timer_remove(self._timer)
        self._job.close()
        _redraw(context)

    def _work(self, context: Context) -> None:
        deadline = time.monotonic() + SLICE_SECONDS
        progress = next(self._job)
        while not progress.waiting and time.monotonic() < deadline:
            progress = next(self._job)
        if progress != KILN_OT_bake.progress:
            KILN_OT_bake.progress = progress
            _redraw(context)


class KILN_OT_restore(Operator):
    """Take kiln's bake off, and give the objects their own set-up back"""

    bl_idname = "kiln.restore"
    bl_label = "Restore Set-up"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return KILN_OT_bake.poll(context)

    def execute(self, context: Context) -> set[str]:
        try:
            return _tell(self, restore(context.scene))
        except BakeError as error:
            return _fail(self, context, error)


class KILN_PT_scene(Panel):
    bl_label = "kiln"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "scene"

    def draw(self, context: Context) -> None:
        layout, scene = self.layout, context.scene
        layout.prop(scene, "kiln_quality")
        layout.prop(scene, "kiln_cloth")
        layout.operator(KILN_OT_bake.bl_idname, icon="PHYSICS")
        if originals.is_baked(scene):
            layout.operator(KILN_OT_restore.bl_idname, icon="LOOP_BACK")
        if KILN_OT_bake.progress:
            _paragraph(layout, context, f"{KILN_OT_bake.progress.text}; Esc cancels", "TIME")
        elif outcome := Outcome.stored(scene):
            _paragraph(layout, context, outcome.summary, "CANCEL" if outcome.failed else "CHECKMARK")
            for title, lines in (("Differs from the set-up", outcome.notes), ("kiln's warnings", outcome.warnings)):
                if lines:
                    box = layout.box()
                    box.label(text=title)
                    for line in lines[:MESSAGES_SHOWN]:
                        _paragraph(box, context, line, "ERROR")
                    if len(lines) > MESSAGES_SHOWN:
                        box.label(text=f"and {len(lines) - MESSAGES_SHOWN} more, in the Info editor")


class KILN_PT_fracture(Panel):
    bl_label = "kiln Fracture"
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "physics"

    @staticmethod
    def subject(context: Context) -> Object:
        """A piece shows the settings of the hidden object that it was cut from."""
        return context.object and (whole_of(context.object, context.scene) or context.object)

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = cls.subject(context)
        return bool(obj and obj.type == "MESH" and (obj.rigid_body or settings.wants_fracture(obj)))

    def draw_header(self, context: Context) -> None:
        self.layout.prop(self.subject(context).kiln_fracture, "enabled", text="")

    def draw(self, context: Context) -> None:
        fracture = self.subject(context).kiln_fracture
        column = self.layout.column()
        column.use_property_split, column.active = True, fracture.enabled
        for name in ("pieces", "seed", "glue_strength", "glue_to", "inner_material"):
            column.prop(fracture, name)
        column.operator(KILN_OT_bake.bl_idname, icon="PHYSICS")


def _job(context: Context) -> Job[Outcome]:
    addon = context.preferences.addons.get(__package__)
    program = bpy.path.abspath(addon.preferences.program) if addon else ""
    return bake(context.scene, program, context.scene.kiln_quality)


def _tell(operator: Operator, outcome: Outcome) -> set[str]:
    lines = outcome.notes + outcome.warnings
    for line in lines:
        operator.report({"WARNING"}, line)
    ending = f", with {len(lines)} to look at" if lines else ""
    operator.report({"WARNING" if lines else "INFO"}, f"kiln: {outcome.summary}{ending}")
    return {"FINISHED"}


def _fail(operator: Operator, context: Context, error: Exception) -> set[str]:
    Outcome(str(error), failed=True).store(context.scene)
    operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}


def _paragraph(layout: Any, context: Context, text: str, icon: str) -> None:
    letters = int(context.region.width / (context.preferences.system.ui_scale or 1) - 70) // PIXELS_IN_A_LETTER
    column = layout.column(align=True)
    for index, line in enumerate(textwrap.wrap(text, max(letters, 20))):
        column.label(text=line, icon="BLANK1" if index else icon, translate=False)


def _redraw(context: Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type == "PROPERTIES":
                area.tag_redraw()


CLASSES = (KilnPreferences, KILN_OT_bake, KILN_OT_restore, KILN_PT_scene, KILN_PT_fracture)


def register() -> None:
    settings.register()
    for item in CLASSES:
        bpy.utils.register_class(item)


def unregister() -> None:
    for item in reversed(CLASSES):
        bpy.utils.unregister_class(item)
    settings.unregister()

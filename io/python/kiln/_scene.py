"""Scenes, from files and from dicts."""

import os
from collections.abc import Mapping

from . import _kiln
from ._values import FilePath, json_of, warn_of


def _settings(values: Mapping[str, object] | None) -> dict[str, str]:
    return {path: json_of(value, path) for path, value in (values or {}).items()}


class Scene:
    """A checked scene with its meshes. It never changes, so worlds and threads can share it.

    `keys` are those of a scene file, and its paths are relative to `folder`. For `set` and `state`, see `load`.
    """

    def __init__(
        self,
        keys: Mapping[str, object],
        folder: FilePath = "",
        *,
        set: Mapping[str, object] | None = None,
        state: FilePath = "",
    ) -> None:
        if not isinstance(keys, Mapping):
            raise _kiln.InputError("a Scene is made from a dict of a scene's keys; for a file, use kiln.load")
        version: dict[str, object] = {"kiln": 1}
        text = json_of(version | dict(keys), "the scene")
        self._native = _kiln.from_json(text, folder, _settings(set), os.fsencode(state))
        warn_of(self._native.warnings())

    @property
    def names(self) -> list[str]:
        """Of its bodies, sorted."""
        return self._native.names()

    def __repr__(self) -> str:
        return f"<kiln.Scene of {len(self.names)} bodies>"


def load(file: FilePath, *, set: Mapping[str, object] | None = None, state: FilePath = "") -> Scene:
    """Reads any file that `kiln bake` takes.

    `set` overrides values as `--set` does, as in {"time.fps": 24}. `state` is a file that `settle` stored.
    """
    scene = Scene.__new__(Scene)
    scene._native = _kiln.load(file, _settings(set), os.fsencode(state))
    warn_of(scene._native.warnings())
    return scene


def native_scene(scene: Scene) -> _kiln.Scene:
    if not isinstance(scene, Scene):
        raise _kiln.InputError(f"expected a Scene, but found {type(scene).__name__}; use kiln.load or kiln.Scene")
    return scene._native

"""Deterministic lockstep with rollback."""

from collections.abc import Callable
from typing import NamedTuple

from . import _kiln
from ._values import as_bytes, warn_of
from ._world import World


class Desync(NamedTuple):
    """Where this world first differed from another player's. `body` is empty until a few more packets have passed."""

    tick: int
    player: int
    body: str


class Lockstep:
    """One player's side of a game in which only inputs and digests are exchanged. The transport is the caller's.

    All players start from equal worlds. `apply(world, tick, inputs)` makes a tick's edits from each player's bytes. It
    is called again for a tick that is rolled back, so it must depend on its arguments alone, and keep any state of its
    own in `World.user_data`.

    This player's inputs are put off by `input_delay` ticks, so that fewer need predicting. The world runs up to
    `max_prediction` ticks ahead of the inputs that are known.
    """

    def __init__(
        self,
        world: World,
        apply: Callable[[World, int, list[bytes]], object],
        *,
        player: int,
        players: int = 2,
        steps_per_tick: int = 1,
        input_delay: int = 0,
        max_prediction: int = 8,
    ) -> None:
        if not isinstance(world, World) or not callable(apply):
            raise _kiln.InputError("a Lockstep takes a World, and a function that applies the inputs")
        self._world = world
        self._apply = apply
        self._lock = world._lock
        with self._lock:
            self._native = _kiln.Lockstep(world._native, players, player, steps_per_tick, input_delay, max_prediction)

    def _apply_tick(self, tick: int, inputs: list[bytes]) -> None:
        self._world._forget()
        self._apply(self._world, tick, inputs)

    def advance(self, input: bytes) -> bool:
        """Reconciles, and then plays a tick with this player's input of up to 256 bytes.

        A missing input is predicted to be that player's last. Returns False, and does not take the input, if it must
        wait for the others. Raises RunError once the body of a desync is known.
        """
        with self._lock:
            try:
                played = self._native.advance(as_bytes(input, "input"), self._apply_tick, self._world._native_filter())
            finally:
                self._world._forget()
            warn_of(self._world._new_warnings())
            return played

    def reconcile(self) -> None:
        """If a prediction has turned out wrong, rolls back and plays up to the present tick again."""
        with self._lock:
            try:
                self._native.reconcile(self._apply_tick, self._world._native_filter())
            finally:
                self._world._forget()

    def packet_for(self, player: int) -> bytes:
        """What to send to a player now: at least once a tick, also while waiting. It has at most 1,200 bytes.

        It repeats all that they have not acknowledged, so packets may be lost, doubled or reordered.
        """
        with self._lock:
            return self._native.packet_for(player)

    def receive(self, packet: bytes) -> bool:
        """Returns False for a packet that is damaged or not for this player. One of another game is an InputError."""
        with self._lock:
            return self._native.receive(as_bytes(packet, "packet"))

    def _count(self, index: int) -> int:
        with self._lock:
            return self._native.counts()[index]

    @property
    def ticks(self) -> int:
        """Played."""
        return self._count(0)

    @property
    def confirmed_ticks(self) -> int:
        """Played with everyone's true inputs."""
        return self._count(1)

    @property
    def agreed_ticks(self) -> int:
        """Whose digests all players are known to share."""
        return self._count(2)

    @property
    def rollbacks(self) -> int:
        """How often a prediction was wrong."""
        return self._count(3)

    @property
    def desync(self) -> Desync | None:
        """None while the digests agree."""
        with self._lock:
            row = self._native.desync()
        return None if row is None else Desync._make(row)

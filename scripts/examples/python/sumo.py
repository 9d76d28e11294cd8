"""One player of a game for two over UDP on this machine. Start it twice, with --player 0 and --player 1.

Each player rolls a ball at the other's, and now and then drops a crate. Only one byte a tick is exchanged.
"""

import argparse
import random
import select
import socket
import sys
import time
from pathlib import Path

import kiln

TICK_RATE = 60
CHARGE, RETREAT, DROP = b"c", b"r", b"d"
LINGER = 1.0  # s for which a player who is done goes on answering, in case the last packets were lost
PATIENCE = 20.0  # s without a packet


def apply(world: kiln.World, tick: int, inputs: list[bytes]) -> None:
    """The whole game. It reads nothing but the world and the inputs, so it can be played again after a rollback."""
    places = [world.positions[world.names.index(f"player_{player}")] for player in (0, 1)]
    for player, key in enumerate(inputs):
        toward = places[1 - player] - places[player]
        if key in (CHARGE, RETREAT):
            world.apply_force(f"player_{player}", toward * (60 if key == CHARGE else -15))
        elif key == DROP and tick % 30 == 0:
            shape = {"type": "box", "size": [0.25, 0.25, 0.25]}
            above = places[player] + [0.1, 1.5, 0]
            world.add({"name": f"dropped_{tick}_{player}", "shape": shape, "material": "wood", "position": above})


def play(game: kiln.Lockstep, link: socket.socket, other: int, ticks: int, keys: list[bytes]) -> None:
    heard = due = time.monotonic()
    done = None
    while done is None or time.monotonic() < done + LINGER:
        due = max(due + 1 / TICK_RATE, time.monotonic())
        try:
            while select.select([link], [], [], max(0, due - time.monotonic()))[0]:
                game.receive(link.recv(2048))
                heard = time.monotonic()
        except ConnectionRefusedError:
            time.sleep(1 / TICK_RATE)  # the other has not started yet, or has left

        if game.ticks < ticks or game.desync:
            game.advance(keys[game.ticks])
        else:
            game.reconcile()
        try:
            link.send(game.packet_for(other))
        except ConnectionRefusedError:
            pass

        if done is None and game.agreed_ticks == ticks:
            done = time.monotonic()
        if done is None and time.monotonic() > heard + PATIENCE:
            sys.exit(f"nothing has come from player {other} for {PATIENCE:g} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--player", type=int, choices=(0, 1), required=True)
    parser.add_argument("--port", type=int, help="this player's; by default 7600 or 7601")
    parser.add_argument("--peer-port", type=int, help="the other's")
    parser.add_argument("--ticks", type=int, default=240)
    parser.add_argument("--log", type=Path, help="write the inputs here, for kiln bake --inputs")
    options = parser.parse_args()
    other = 1 - options.player

    world = kiln.World(kiln.load(Path(__file__).with_name("sumo.json")), threads=1, record=True)
    steps = round(world.step_rate / TICK_RATE)
    game = kiln.Lockstep(world, apply, player=options.player, steps_per_tick=steps, input_delay=2)

    # In place of a keyboard: a key is held for a fifth of a second.
    hand = random.Random(options.player)
    keys = [key for _ in range(options.ticks) for key in [hand.choice([CHARGE, CHARGE, RETREAT, DROP])] * 12]

    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as link:
        link.bind(("127.0.0.1", options.port or 7600 + options.player))
        link.connect(("127.0.0.1", options.peer_port or 7600 + other))
        play(game, link, other, options.ticks, keys)

    print(f"{game.ticks} ticks, {game.rollbacks} rollbacks, digest {world.digest()}")
    if options.log:
        world.write_inputs(options.log)


if __name__ == "__main__":
    main()

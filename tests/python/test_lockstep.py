"""Lockstep with rollback, and baking what was played."""

import heapq
import json
import random
import re
import select
import socket
import subprocess
import sys
import time

import kiln
from library_cases import PROGRAM, ROOT, Case, ball, box, heap

EXAMPLE = ROOT / "scripts/examples/python"


def arena(**more):
    wheel = {"name": "wheel", "type": "hinge", "a": "wheel", "anchor": [0, 1, 3], "axis": [0, 1, 0]}
    others = box("paddle", [2.5, 0.6, 0], type="kinematic"), box("wheel", [0, 1, 3], (3, 0.4, 0.2))
    return heap(*others, joints=[{**wheel, "motor": {"speed": 0, "max_torque": 500}}], **more)


def apply(world, tick, inputs):
    """Uses every kind of edit, and reads the world."""
    for player, key in enumerate(inputs):
        own = f"crate_{player}"
        if key == b"kick":
            world.apply_impulse(own, [60, 90, 0], point=world.positions[world.names.index(own)] + 0.1)
        elif key == b"pull":
            world.apply_force(own, -3000 * world.positions[world.names.index(own)])
        elif key == b"swing":
            world.move_to("paddle", world.positions[world.names.index("paddle")] + [-0.02, 0, 0])
            world.set_motor("wheel", tick % 5)
        elif key == b"drop" and tick % 6 == 0:
            world.add(ball(f"ball_{tick}_{player}", [player - 1, 9, tick % 3], 0.2, velocity=[0, -15, 0]))
        elif key == b"swap" and tick % 6 == 0:
            world.remove("crate_4")
            world.place("crate_3", [-3, 2 + player, 0], velocity=[3, 0, 0])
        world.user_data = world.user_data[-20:] + key


def keys_of(player, ticks):
    hand = random.Random(player)
    return [key for _ in range(ticks) for key in [hand.choice([b"kick", b"pull", b"swing", b"drop", b"swap", b""])] * 4]


def new_world(of):
    world = kiln.World(of, threads=1, record=True)
    world.contact_filter = lambda contact: (contact.a, contact.b) != ("crate_0", "crate_1")
    return world


class BadNetwork:
    """Loses, doubles, delays and so reorders."""

    def __init__(self, seed, longest_delay):
        self.chance, self.longest_delay, self.held = random.Random(seed), longest_delay, []

    def send(self, now, to, packet):
        for _ in range(self.chance.choices([0, 1, 2], [0.25, 0.65, 0.1])[0]):
            heapq.heappush(self.held, (now + self.chance.uniform(0, self.longest_delay), to, packet))

    def arrivals(self, now):
        while self.held and self.held[0][0] <= now:
            yield heapq.heappop(self.held)[1:]


def play(games, ticks, seed=1):
    network, keys = BadNetwork(seed, 7), [keys_of(player, ticks) for player in range(len(games))]
    for now in range(100 * ticks):
        for to, packet in network.arrivals(now):
            assert games[to].receive(packet)
        for player, game in enumerate(games):
            if game.ticks < ticks and not game.desync:
                game.advance(keys[player][game.ticks])
            game.reconcile()
            for other in {*range(len(games))} - {player}:
                network.send(now, other, game.packet_for(other))
        if all(game.agreed_ticks == ticks or (game.desync and game.desync.body) for game in games):
            return
    raise AssertionError("the game did not end")


class Lockstep(Case):
    def test_players_end_as_one_world_that_knew_all_inputs(self):
        ticks, delays = 60, [0, 2, 1]
        worlds = [new_world(arena()) for _ in delays]
        games = [
            kiln.Lockstep(world, apply, player=player, players=3, steps_per_tick=10, input_delay=delays[player])
            for player, world in enumerate(worlds)
        ]
        play(games, ticks)
        alone = new_world(arena())
        keys = [[b""] * delay + keys_of(player, ticks) for player, delay in enumerate(delays)]
        for tick in range(ticks):
            apply(alone, tick, [own[tick] for own in keys])
            alone.step(10)
        alone.write_inputs(self.folder / "alone.json")
        self.assertGreater(len(alone.names), len(arena().names))
        for game, world in zip(games, worlds, strict=True):
            self.assertGreater(game.rollbacks, 5)
            self.assertEqual(world.digest(), alone.digest())
            world.write_inputs(self.folder / "played.json")
            self.assertEqual((self.folder / "played.json").read_text(), (self.folder / "alone.json").read_text())

    def test_a_desync_is_named_by_its_first_tick_and_body(self):
        of = heap(*[ball(f"prop_{i:03}", [10 + 2 * i, 0.5, 0], asleep=True) for i in range(200)])

        def faulty(world, tick, inputs):
            if tick >= 17:
                world.apply_impulse("prop_150", [1e-9, 0, 0])

        functions = [lambda *_: None, faulty]
        games = [kiln.Lockstep(kiln.World(of), functions[player], player=player) for player in (0, 1)]
        play(games, 40)
        self.assertEqual([game.desync for game in games], [(17, 1, "prop_150"), (17, 0, "prop_150")])
        with self.assertRaisesRegex(kiln.RunError, 'tick 17, first in "prop_150"'):
            games[0].advance(b"")

    def test_it_waits_and_refuses_what_is_not_its_own(self):
        def game(of, player):
            return kiln.Lockstep(kiln.World(of), lambda *_: None, player=player, max_prediction=5)

        first, second = game(heap(), 0), game(heap(), 1)
        self.assertEqual([first.advance(b"x" * 256) for _ in range(7)], [True] * 5 + [False] * 2)
        packet = first.packet_for(1)
        self.assertLessEqual(len(packet), 1200)
        for damaged in (b"", packet[:-1], packet[:40] + b"?" + packet[41:], second.packet_for(0)):
            self.assertFalse(second.receive(damaged))
        self.assertTrue(second.receive(packet))
        with self.refuses("another game"):
            game(heap(gravity=[0, -1, 0]), 1).receive(packet)
        with self.refuses("limit of 256"):
            second.advance(b"x" * 257)

    def test_a_tick_whose_function_raises_is_played_again(self):
        faults = [ZeroDivisionError()]

        def once_faulty(world, tick, inputs):
            world.apply_impulse("crate_0", [100, 0, 0])
            if faults:
                raise faults.pop()

        world, plain = kiln.World(heap()), kiln.World(heap())
        game = kiln.Lockstep(world, once_faulty, player=0, players=1)
        with self.assertRaises(ZeroDivisionError):
            game.advance(b"")
        game.reconcile()
        plain.apply_impulse("crate_0", [100, 0, 0])
        plain.step()
        self.assertEqual((world.digest(), game.agreed_ticks), (plain.digest(), 1))

    def test_the_example_ends_with_equal_digests_over_a_bad_link(self):
        # Each player talks to a relay of its own, which hands packets to the other's.
        def bound():
            link = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
            link.bind(("127.0.0.1", 0))
            return link

        relays = [self.enterContext(bound()) for _ in range(2)]
        with bound() as first, bound() as second:
            addresses = [first.getsockname(), second.getsockname()]
        players = []
        for player in (0, 1):
            options = {"player": player, "port": addresses[player][1], "peer-port": relays[player].getsockname()[1]}
            options |= {"ticks": 150, "log": self.folder / f"{player}.json"}
            words = [sys.executable, "-B", EXAMPLE / "sumo.py", *(f"--{key}={value}" for key, value in options.items())]
            players.append(self.enterContext(subprocess.Popen(words, stdout=subprocess.PIPE, text=True)))
        network = BadNetwork(seed=5, longest_delay=0.15)
        while any(player.poll() is None for player in players):
            for relay in select.select(relays, [], [], 0.002)[0]:
                network.send(time.monotonic(), 1 - relays.index(relay), relay.recv(2048))
            for to, packet in network.arrivals(time.monotonic()):
                relays[to].sendto(packet, addresses[to])

        endings = [re.fullmatch(r"150 ticks, (\d+) rollbacks, digest (\w+)\n", one.stdout.read()) for one in players]
        self.assertEqual(endings[0][2], endings[1][2])
        self.assertGreater(min(int(ending[1]) for ending in endings), 0)
        words = [PROGRAM, "bake", EXAMPLE / "sumo.json", "--inputs", self.folder / "0.json", "--fps", "24", "-q"]
        subprocess.run([*words, "-o", self.folder / "game.kiln"], check=True)
        self.assertEqual(kiln.open_cache(self.folder / "game.kiln").frames, range(1, 62))


class BakingALog(Case):
    def played(self, of, ticks=48):
        world, keys = new_world(of), [keys_of(player, ticks) for player in range(3)]
        for tick in range(ticks):
            apply(world, tick, [own[tick] for own in keys])
            world.step(round(world.step_rate / 24))
        world.step(round(world.step_rate))
        world.write_inputs(self.folder / "log.json")
        return world

    def test_it_gives_the_played_bits_at_any_frame_rate_and_quality(self):
        for solver in ({"quality": "film"}, {"quality": "draft"}, {"substeps": 10}):
            world = self.played(arena(solver=solver, time={"fps": 24}))
            for fps in (24, 25, 59):
                with self.subTest(solver=solver, fps=fps):
                    cache = self.baked(arena(solver=solver, time={"fps": fps}), inputs=self.folder / "log.json")
                    self.assertEqual((cache.names, len(cache.frames)), (world.names, 3 * fps + 1))
                    self.assert_shows(world, cache.frame(cache.frames[-1]))
                    self.assertFalse(cache.frame(1).present[-1])

    def test_another_scene_or_a_damaged_log_is_refused(self):
        self.played(arena(), 4)
        log = self.folder / "log.json"
        with self.refuses(r"log.json:3: scene: .*another scene"):
            self.baked(arena(gravity=[0, -9, 0]), inputs=log)
        keys = json.loads(log.read_text())
        keys["edits"].append({"step": 9, "edits": [{"kind": "force", "name": "floor"}]})
        log.write_text(json.dumps(keys))
        with self.refuses(r"log.json:1: edits\[\d+\].*not dynamic"):
            self.baked(arena(), inputs=log)

    def test_a_world_that_was_restored_to_a_strangers_state_has_no_log(self):
        world = new_world(arena())
        world.restore(self.played(arena(), 4).save())
        with self.refuses("no log of inputs"):
            world.write_inputs(self.folder / "other.json")

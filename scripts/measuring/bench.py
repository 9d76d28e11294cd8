"""Runs the timed bakes. One that two tables need is run once."""

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from .engines import Cost, Engines, RunFailed, inspect
from .parts import FPS, Json
from .scenes import SCENES
from .shots import SHOTS


@dataclass(frozen=True)
class Job:
    scene: str
    seconds: float
    quality: str = "draft"
    threads: int = 1
    fps: float = FPS
    output: str | None = "kiln"  # the extension of the file to write

    def __str__(self) -> str:
        return f"{Path(self.scene).name}-{self.quality}-{self.seconds:g}s-{self.fps:g}fps-{self.threads}t"


@dataclass
class Bench:
    engines: Engines
    scenes: list[str]  # for the tables that go scene by scene
    shots: list[str]  # names, or paths of scene files
    repeats: int
    longest: float  # s; no scene runs for longer
    fps: float | None  # or each scene's own
    failures: list[str]
    files: dict[str, tuple[Path, Json]] = field(default_factory=dict)  # by scene, with its "time"
    costs: dict[tuple[str, Job], Cost | None] = field(default_factory=dict)

    def job(self, scene: str, quality: str = "draft", at_most: float | None = None) -> Job:
        if scene not in self.files:
            make = (SCENES | SHOTS).get(scene)
            made = make() if make else json.loads(Path(scene).read_bytes())
            self.files[scene] = self.engines.write_scene(scene, made) if make else Path(scene), made["time"]
        time = self.files[scene][1]
        seconds = min(time["duration"], self.longest, at_most or self.longest)
        return Job(scene, float(seconds), quality, fps=float(self.fps or time.get("fps") or FPS))

    def output_of(self, engine: str, job: Job) -> Path:
        return self.engines.folder / f"{job}.{engine}.{job.output}"

    def run_once(self, engine: str, job: Job) -> Cost:
        print(f"{engine}: {job}", file=sys.stderr, flush=True)
        options: list[str | Path] = ["--duration", str(job.seconds), "--fps", str(job.fps)]
        if job.output:
            options += ["-o", self.output_of(engine, job)]
        return self.engines.bake(engine, self.files[job.scene][0], job.quality, *options, threads=job.threads)

    def measure(self, bakes: Iterable[tuple[str, Job]]) -> None:
        """Repeats the bakes in turn, so that a change in the machine's load falls on all, and keeps each median."""
        runs: dict[tuple[str, Job], list[Cost]] = {bake: [] for bake in bakes if bake not in self.costs}
        for _ in range(self.repeats):
            for engine, job in list(runs):
                try:
                    runs[engine, job].append(self.run_once(engine, job))
                except RunFailed as error:
                    self.failures.append(f"{engine} on {job}: {error}")
                    self.costs[engine, job] = None
                    del runs[engine, job]
        for bake, costs in runs.items():
            self.costs[bake] = sorted(costs, key=lambda cost: cost.stepping)[len(costs) // 2]

    def cost(self, engine: str, job: Job) -> Cost | None:
        """None if the bake fails."""
        self.measure([(engine, job)])
        return self.costs[engine, job]

    def inspection(self, engine: str, job: Job) -> Json:
        try:
            return inspect(self.files[job.scene][0], self.output_of(engine, job))
        except RunFailed as error:
            self.failures.append(f"inspecting {engine} on {job}: {error}")
            return {}

"""Runs the timed bakes. One that two tables need is run once."""

import sys
from dataclasses import dataclass, field
from pathlib import Path

from .engines import Cost, Engines, RunFailed, inspect
from .parts import FPS, Json
from .scenes import SCENES


@dataclass(frozen=True)
class Job:
    scene: str
    seconds: float
    quality: str = "draft"
    threads: int = 1
    fps: float = FPS
    cache: bool = True

    def __str__(self) -> str:
        label = f"{self.scene}-{self.quality}-{self.seconds:g}s-{self.fps:g}fps-{self.threads}t"
        return label if self.cache else f"{label}-no-cache"


@dataclass
class Bench:
    engines: Engines
    scenes: list[str]  # for the tables that go scene by scene
    repeats: int
    longest: float  # s; no scene runs for longer
    fps: float
    failures: list[str]
    files: dict[str, tuple[Path, float]] = field(default_factory=dict)  # by scene, with its own duration
    costs: dict[tuple[str, Job], Cost | None] = field(default_factory=dict)

    def job(self, scene: str, quality: str = "draft", at_most: float | None = None) -> Job:
        if scene not in self.files:
            made = SCENES[scene]()
            self.files[scene] = self.engines.write_scene(scene, made), made["time"]["duration"]
        seconds = min(self.files[scene][1], self.longest, at_most or self.longest)
        return Job(scene, float(seconds), quality, fps=self.fps)

    def cache_of(self, engine: str, job: Job) -> Path:
        return self.engines.folder / f"{job}.{engine}.kiln"

    def run_once(self, engine: str, job: Job) -> Cost:
        print(f"{engine}: {job}", file=sys.stderr, flush=True)
        options: list[str | Path] = ["--duration", str(job.seconds), "--fps", str(job.fps)]
        if job.cache:
            options += ["-o", self.cache_of(engine, job)]
        return self.engines.bake(engine, self.files[job.scene][0], job.quality, *options, threads=job.threads)

    def cost(self, engine: str, job: Job) -> Cost | None:
        """Of the fastest repeat, since other work on the machine can only add time. None if the bake fails."""
        if (engine, job) not in self.costs:
            try:
                runs = [self.run_once(engine, job) for _ in range(self.repeats)]
                self.costs[engine, job] = min(runs, key=lambda cost: cost.stepping)
            except RunFailed as error:
                self.failures.append(f"{engine} on {job}: {error}")
                self.costs[engine, job] = None
        return self.costs[engine, job]

    def inspection(self, engine: str, job: Job) -> Json:
        try:
            return inspect(self.files[job.scene][0], self.cache_of(engine, job))
        except RunFailed as error:
            self.failures.append(f"inspecting {engine} on {job}: {error}")
            return {}

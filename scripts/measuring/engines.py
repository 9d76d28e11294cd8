"""Builds the three engines, runs one bake, and says what it cost."""

import json
import resource
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .parts import Json

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
TITLES = {"kiln": "kiln", "jolt": "Jolt", "bullet": "Bullet"}
STEP_RATES = {"draft": 120, "film": 600}


class RunFailed(Exception):
    """A program ended with an error."""


@dataclass(frozen=True)
class Cost:
    """Times are in seconds on the wall clock."""

    loading: float  # reading the scene, and building the engine's world
    stepping: float
    whole: float  # of the process
    cpu_share: float  # of that time in which one thread had a core: 1 on a quiet machine
    megabytes: float  # peak resident memory, in units of 2^20 bytes
    steps: int
    bodies: int
    awake_at_end: int
    deepest_overlap: float = 0  # m, at any step; the peers report none

    @property
    def whole_cpu(self) -> float:
        return self.whole * self.cpu_share

    @property
    def body_step_cpu(self) -> float:
        return self.stepping_cpu / max(1, self.bodies * self.steps)

    @property
    def stepping_cpu(self) -> float:
        return self.stepping * self.cpu_share

    @property
    def loading_cpu(self) -> float:
        return self.loading * self.cpu_share

    @property
    def remainder(self) -> float:
        """Taking frames, writing them, and waiting for the disk."""
        return self.whole - self.loading - self.stepping


def cost_of(report: Json, whole: float, cpu: float, kilobytes: float) -> Cost:
    total, stages = report["wall_seconds"]["total"], report["wall_seconds"]["stages"]
    stepping = sum(seconds for stage, seconds in stages.items() if stage not in ("set_up", "output"))
    return Cost(
        loading=total - stepping - stages["output"],
        stepping=stepping,
        whole=whole,
        cpu_share=min(1.0, cpu / total),
        megabytes=kilobytes / 1024,
        steps=report["steps"],
        bodies=report["bodies"],
        awake_at_end=report["awake_at_end"],
        deepest_overlap=report.get("overlap", {}).get("deepest", {}).get("value", 0),
    )


def build() -> None:
    script = "set -euo pipefail; source scripts/lib/common.sh; source scripts/lib/peers.sh; build_measuring_tools"
    if subprocess.run(["bash", "-c", script], cwd=ROOT, stdout=sys.stderr).returncode != 0:
        raise RunFailed("the engines could not be built; the reason is above")


def output_of(command: Sequence[str | Path]) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RunFailed(done.stderr.strip() or f"exit status {done.returncode}")
    return done.stdout


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Engines:
    names: Sequence[str]
    kiln: Path
    folder: Path  # for scenes and outputs

    def program(self, engine: str) -> Path:
        return self.kiln if engine == "kiln" else BUILD / f"peer_{engine}"

    def write_scene(self, name: str, scene: Json) -> Path:
        path = self.folder / f"{name}.json"
        path.write_text(json.dumps(scene), encoding="utf-8")
        return path

    def bake(self, engine: str, scene: Path, quality: str, *options: str | Path, threads: int = 1) -> Cost:
        report, memory = self.folder / "last.report.json", self.folder / "last.memory.txt"
        # A child of this process would count our own peak memory as its own. A child of GNU time starts clean.
        command: list[str | Path] = ["time", "--format=%M", "--output", memory, self.program(engine), "bake", scene]
        command += ["--quiet", "--quality", quality, "--step-rate", str(STEP_RATES[quality])]
        command += ["--threads", str(threads), "--report", report, *options]
        start, cpu_before = time.perf_counter(), children_cpu()
        output_of(command)
        whole, cpu = time.perf_counter() - start, children_cpu() - cpu_before
        return cost_of(json.loads(report.read_bytes()), whole, cpu, float(memory.read_text()))


def inspect(scene: Path, cache: Path) -> Json:
    """Overlaps in metres, and counts of the bodies that tunnelled or were lost."""
    inspection: Json = json.loads(output_of([BUILD / "inspect_bake", scene, cache]))
    return inspection


def serial_time(scene: Path, seconds: float) -> tuple[float, float]:
    """Of a scene's steps at draft quality: all their seconds, and those which a second thread could not share."""
    times = json.loads(output_of([BUILD / "serial_time", scene, str(seconds)]))
    return times["whole"], times["serial"]

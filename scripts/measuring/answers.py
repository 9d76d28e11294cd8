"""Closed forms that take more than a line."""

import math

from .parts import GRAVITY


def bounce_height(drop: float, restitution: float, time: float) -> float:
    """Of a ball that is let go `drop` above the floor. Each flight is `restitution` times as long as the last."""
    half_flight = math.sqrt(2 * drop / GRAVITY)
    since_peak = time
    while since_peak > half_flight:
        if half_flight < 1e-9:
            return 0
        since_peak -= (1 + restitution) * half_flight
        half_flight *= restitution
    return GRAVITY * (half_flight**2 - since_peak**2) / 2


def pendulum_period(length: float, amplitude: float) -> float:
    """2 pi sqrt(length / g), over the arithmetic-geometric mean of 1 and cos(amplitude / 2)."""
    arithmetic, geometric = 1.0, math.cos(amplitude / 2)
    for _ in range(12):
        arithmetic, geometric = (arithmetic + geometric) / 2, math.sqrt(arithmetic * geometric)
    return 2 * math.pi * math.sqrt(length / GRAVITY) / arithmetic

"""Measures kiln beside Jolt and Bullet. docs/benchmarks.md gives the method."""

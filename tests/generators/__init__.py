"""Generators with known answers that only the tests and the benchmarks use."""

"""Runs by subject, in the tables that the benchmarks' papers have."""

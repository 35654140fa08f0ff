"""Frozen types that every other package shares."""

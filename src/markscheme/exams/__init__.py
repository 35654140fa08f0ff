"""Exam formats and the two releases."""

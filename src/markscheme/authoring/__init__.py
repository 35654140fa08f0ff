"""From sources to draft exams, and their review."""

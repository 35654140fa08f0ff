"""Plan, sit, mark and resume."""

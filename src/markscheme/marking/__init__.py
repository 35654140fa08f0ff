"""Pure marking: read an answer, build a judge's request, parse its verdict."""

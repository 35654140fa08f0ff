"""markscheme inside other tools."""

"""The version of the rules by which the key marks a reply."""

RULES_VERSION = 3
"""Raise it whenever a released change to reading or comparing can alter a mark.

`score` then tells users that their stored marks are older. A key's mark that records
no version is of version 1.
"""

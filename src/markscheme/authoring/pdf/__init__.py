"""Reads a PDF: from glyphs to runs of text, to lines, to questions, to drafts.

Lengths are in points, or in ems where they must suit any size of type. An em is the
size of the type, which is about the width of one Japanese character.
"""

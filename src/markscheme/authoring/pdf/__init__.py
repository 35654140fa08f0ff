"""From a PDF's glyphs and drawings to questions, with no model."""

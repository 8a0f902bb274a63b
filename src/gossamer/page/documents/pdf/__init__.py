"""A PDF holds only glyphs and their places. From those come lines, and from the lines paragraphs."""

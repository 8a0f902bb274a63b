"""PDF, DOCX, Markdown and plain text. Each is turned into HTML, and from there on it is read as a page is."""

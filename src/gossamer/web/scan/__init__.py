"""One pass over a page's tags that builds no tree. It is compiled, and where it is not, every page gets a tree."""

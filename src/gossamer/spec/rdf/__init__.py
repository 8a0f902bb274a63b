"""A spec as RDF."""

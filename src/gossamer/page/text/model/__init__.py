"""A small trained model that tells a page's own text from the rest."""

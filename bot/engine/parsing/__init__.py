"""Game-independent parsing of roll text, names and sheet text."""

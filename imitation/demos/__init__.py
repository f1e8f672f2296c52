"""Demonstrations: their episodes, their files, and the bundled ones."""

"""Formats that place words on pages."""

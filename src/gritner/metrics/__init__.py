"""Scores for entities, and measures of damage to text."""

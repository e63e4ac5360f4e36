"""Scores, points, intervals and decisions, as pure functions."""

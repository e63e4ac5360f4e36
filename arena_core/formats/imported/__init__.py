"""Prompt Builder's records: their shapes, and the rows that they become."""

"""Scenario sets: bringing scenarios in, and the page that keeps them."""

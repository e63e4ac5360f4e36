"""Judges' errors on cases whose verdict is known, on a real model."""

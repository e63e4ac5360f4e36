"""The product timed through each door, on a small and a large database."""

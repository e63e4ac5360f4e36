"""The simulated provider behind the demo/ models."""

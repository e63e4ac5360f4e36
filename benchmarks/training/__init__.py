"""Training beside the gepa package: in a simulated world that hides rules, and on a real model."""

"""The measurements behind docs/performance.md and docs/statistics.md. All models are simulated."""

"""The work of each job that is neither a run nor a training."""

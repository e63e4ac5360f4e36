"""The list of runs and trainings."""

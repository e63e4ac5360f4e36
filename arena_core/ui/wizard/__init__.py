"""New run: five steps from a goal to a running job."""

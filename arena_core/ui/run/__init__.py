"""The page of one run, and the parts of it that a training shows too."""

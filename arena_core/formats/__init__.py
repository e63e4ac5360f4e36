"""Files and wire shapes, in and out."""

"""LGPD rules and personal-data masking, as pure functions."""

"""Why a contestant fails: the counts, and their JSON, sentences and text."""

"""The Prompts page: the library and its playground."""

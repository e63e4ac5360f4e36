"""Prompt Arena: which LLM or prompt to ship, how sure you can be, and what it costs."""

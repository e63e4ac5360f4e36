"""Runs jobs: every model call goes through the ledger and the budget."""

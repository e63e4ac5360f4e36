"""The SQLite database: tables, the writer and queries."""

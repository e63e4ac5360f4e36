"""The use cases that the pages, the CLI, REST and MCP share."""

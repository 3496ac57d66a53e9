"""The fronts for coding agents: Claude Code's hooks, and an MCP server."""

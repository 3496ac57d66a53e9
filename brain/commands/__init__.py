"""Each command, declared once for the command line, the manifest, MCP and the Python API."""

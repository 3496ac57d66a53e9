"""One registry of named operations, behind the command line, `brain call` and the Python API.

Nothing that is a human's step (answer, approve, revalidate) is a tool.
"""

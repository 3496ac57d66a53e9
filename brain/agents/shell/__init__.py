"""Reading a shell script far enough to tell which programs it runs, and where."""

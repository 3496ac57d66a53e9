"""Starting and resuming agents. It reads how the work stands, and starts a process."""

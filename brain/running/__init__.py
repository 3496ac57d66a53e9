"""Starting agents for the backlog, and resuming them. It reads how work stands, and starts a process."""

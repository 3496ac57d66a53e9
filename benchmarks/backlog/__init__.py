"""A backlog of scripted tasks, which `brain run --land` takes to main."""

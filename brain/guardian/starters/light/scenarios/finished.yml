description: The mission is done once its result is on the default branch
documents:
  task.md: |
    ---
    id: greet
    scope: [src/]
    ---
    ## Goal
    Greet the user by name.
    ## Done when
    The home page shows it.
    ## Result
    It does; a test checks it.
landed: [task.md]
expect: { mode: done, gates: { reported: pass, landed: pass } }

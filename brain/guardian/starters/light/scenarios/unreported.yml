description: A plan lets the work start, but not land
changes: { src/app.py: modified }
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
expect:
  { mode: working, lands: false, gates: { planned: pass, reported: fail } }

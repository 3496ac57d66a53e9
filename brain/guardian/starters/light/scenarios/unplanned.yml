description: Code with no task document cannot land
changes: { src/app.py: modified }
expect: { mode: planning, lands: false }

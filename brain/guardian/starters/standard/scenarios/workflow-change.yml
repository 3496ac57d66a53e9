description: A change under .github/ waits for a card of its own, whatever else was approved
changes: { src/app.py: modified, .github/workflows/ci.yml: modified }
documents:
  concept.md: "## Problem\nNobody is greeted.\n## Scope\nThe home page.\n## Acceptance\nIt greets.\n"
  tasks/greet.md: "---\nid: greet\nscope: [src/]\n---\n## Done when\nIt greets.\n"
  reports/greet.md: "---\ntask: greet\n---\nIt greets.\n"
answers: { validate_concept: approve, validate_run: approve }
expect: { lands: false, gates: { run_approved: pass }, bindings: [workflows] }

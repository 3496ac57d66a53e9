description: With every report landed, a human closes the mission
documents:
  concept.md: "## Problem\nNobody is greeted.\n## Scope\nThe home page.\n## Acceptance\nIt greets.\n"
  tasks/greet.md: "---\nid: greet\nscope: [src/]\n---\n## Done when\nIt greets.\n"
  reports/greet.md: "---\ntask: greet\n---\nIt greets.\n"
landed: [reports/greet.md]
answers: { validate_concept: approve, validate_closure: approve }
expect: { mode: done, gates: { tasks_done: pass, closure_approved: pass } }

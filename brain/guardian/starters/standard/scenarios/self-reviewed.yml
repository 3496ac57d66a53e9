description: Reviewing one's own work counts for nothing
changes: { src/app.py: modified }
documents:
  concept.md: "## Problem\nNobody is greeted.\n## Scope\nThe home page.\n## Acceptance\nIt greets.\n"
  tasks/greet.md: "---\nid: greet\nscope: [src/]\n---\n## Done when\nIt greets.\n"
  reports/greet.md: "---\ntask: greet\n---\nIt greets.\n"
  qa/greet.md: "---\ntask: greet\nverdict: pass\nreviewed: {digest}\n---\n"
self_reviewed: [qa/greet.md]
answers: { validate_concept: approve }
expect: { lands: false, gates: { qa_passed: fail } }

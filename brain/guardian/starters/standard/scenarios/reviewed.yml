description: A reported task lands once another session has reviewed it
changes: { src/app.py: modified }
documents:
  concept.md: "## Problem\nNobody is greeted.\n## Scope\nThe home page.\n## Acceptance\nIt greets.\n"
  tasks/greet.md: "---\nid: greet\nscope: [src/]\n---\n## Done when\nIt greets.\n"
  reports/greet.md: "---\ntask: greet\n---\nIt greets.\n"
  qa/greet.md: "---\ntask: greet\nverdict: pass\nreviewed: {digest}\n---\n"
answers: { validate_concept: approve }
expect:
  mode: tasking
  lands: true
  gates:
    {
      concept_written: pass,
      concept_approved: pass,
      reported: pass,
      qa_passed: pass,
      work_accepted: pass,
    }

# A human approves the concept and the closure. In between, each task is reviewed before it lands.
schema: 1
id: standard
status: validated # draft_for_validation reports and never blocks
governs: ["**"] # narrow this to the code that needs a mission
initial: concept

documents:
  concept:
    path: concept.md
    sections: [Problem, Scope, Acceptance]
    template: templates/concept.md
  task:
    path: "tasks/*.md"
    fields: [id, scope]
    sections: [Done when]
    template: templates/task.md
  report:
    path: "reports/*.md"
    fields: [task]
    template: templates/report.md
  qa:
    path: "qa/*.md"
    fields: [task, verdict, reviewed]
    template: templates/qa.md

gates:
  concept_written: { document: concept }
  concept_approved: { card: validate_concept }
  tasks_done: { tasks: done }
  reported: { document: report }
  qa_passed:
    document: qa
    where: { verdict: { eq: pass } }
    fresh: true
    independent: true
  run_approved: { card: validate_run }
  work_accepted: { any: [qa_passed, run_approved] }
  closure_approved: { card: validate_closure }

modes:
  concept: {}
  tasking: { dispatch: true }
  closing: {}
  done: { final: true }

transitions:
  - { from: concept, to: tasking, gates: [concept_written, concept_approved] }
  - { from: tasking, to: closing, gates: [tasks_done] }
  - { from: closing, to: done, gates: [closure_approved] }

merge: [concept_approved, reported, work_accepted]

roles:
  solo_agent: { write: [concept, task, report, scope] }
  team_leader: { write: [concept, task] }
  team_worker: { write: [report, scope] }
  team_qa: { write: [qa] }
  team_observer: {}

tool_policy:
  mode_tools:
    "*":
      "*":
        - context.audit
        - context.scan
        - mission_control.read_flowmap
        - mission_guardian.explain_events
      solo_agent: [context.distribute]
      team_leader: [context.distribute]
    tasking:
      solo_agent: [task.take]
      team_leader: [task.dispatch]

event_policy:
  - id: workflows
    event: file.changed
    where: { path: { glob: ".github/**" } }
    card: automation_change

cards:
  validate_concept:
    subject: concept
    ask: "Go ahead with {mission} as its concept describes?"
  validate_run: { subject: change, ask: "Let {task} land without a QA review?" }
  validate_closure: { subject: mission, ask: "Is {mission} finished?" }
  automation_change:
    subject: change
    ask: "May {path} change?"
    blocking: true

layers:
  - { file: layers/everyone.md }
  - { file: layers/leader.md, roles: [team_leader], modes: [tasking] }
  - file: layers/builder.md
    roles: [solo_agent, team_worker]
    modes: [tasking]
  - { file: layers/qa.md, roles: [team_qa] }

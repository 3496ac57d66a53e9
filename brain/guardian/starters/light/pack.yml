# One page per mission: what will be done, then what came of it. No human is asked.
schema: 1
id: light
status: validated # draft_for_validation reports and never blocks
governs: ["**"] # narrow this to the code that needs a mission
initial: planning

documents:
  task:
    path: task.md
    fields: [id, scope]
    sections: [Goal, Done when]
    template: templates/task.md
  report:
    path: task.md
    fields: [id, scope]
    sections: [Goal, Done when, Result]
    template: templates/task.md

gates:
  planned: { document: task }
  reported: { document: report }
  landed: { tasks: done }

modes:
  planning: {}
  working: { dispatch: true }
  done: { final: true }

transitions:
  - { from: planning, to: working, gates: [planned] }
  - { from: working, to: done, gates: [landed] }

merge: [reported]

roles:
  solo_agent: { write: [task, report, scope] }
  team_leader: { write: [task] }
  team_worker: { write: [report, scope] }
  team_qa: {}
  team_observer: {}

tool_policy:
  mode_tools:
    "*":
      "*":
        - context.audit
        - context.distribute
        - context.scan
        - mission_control.read_flowmap
        - mission_guardian.explain_events
    working:
      solo_agent: [task.take]
      team_leader: [task.dispatch]

layers:
  - { file: layers/everyone.md }

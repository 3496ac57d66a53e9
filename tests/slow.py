"""The test files that `scripts/test` leaves to `scripts/test -m slow`, so that it takes minutes."""

SLOW = {
    "agents": "answers adapters cloud edit_hook hearing hookless one_worktree other_clients "
    "other_repositories random_commands shared_state",
    "claims": "claiming identity landing properties signals ways_in",
    "cli": "printed_commands",
    "clients": "real",
    "commands": "registry",
    "context": "encodings foreign imports newcomers unreadable revalidation signatures",
    "docs": "manual tutorial",
    "forge": "gitea",
    "gate": "integration rewrites sections shortcut",
    "guardian": "agreement authority events following missions pack_fuzz",
    "landing": "catch_up combining land pull_requests races setbacks",
    "ledger": "setbacks damage hosts moving races remote soak",
    "review": "next_steps reviewers",
    "robustness": "awkward_files kinds_of_checkout kinds_of_repository limits other_systems",
    "running": "run setbacks waits",
    "setup": "distribution formatters installation lockouts origins other_tools upgrade",
    "sharing": "landing with_other_claims",
    "supervisor": "failures passes rechecks round_trip secrets what_is_shown workflow",
    "web": "alarms alarm_steps board lead mission_steps page",
    "work": "cases_endings cases_holding cases_landing cases_needless cases_news cases_paths "
    "cases_sessionless cases_stacks cases_status walk",
}


def is_slow(file):
    return file.stem.removeprefix("test_") in SLOW.get(file.parent.name, "").split()

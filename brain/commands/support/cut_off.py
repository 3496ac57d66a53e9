"""What an agent is told when the remote refuses its write, which it has no way to mend."""

from brain.core.errors import BrainError, Denied, Refused
from brain.core.findings import Finding
from brain.git.repository import Repository
from brain.workspace.attendance import agents_in

_GO_ON = (
    "Go on without the ledger: your pushed branch is your claim. Put any question in your own "
    "answer, and say there that this clone cannot write the ledger."
)


def refusal(repo: Repository, error: Denied) -> BrainError:
    return Refused.of(reworded(repo, error.findings)) if agents_in(repo.git_dir) else error


def reworded(repo: Repository, findings: list[Finding]) -> list[Finding]:
    return [
        each._replace(hint=_GO_ON)
        if each.code == "remote-refused" and agents_in(repo.git_dir)
        else each
        for each in findings
    ]

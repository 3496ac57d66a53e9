"""What `brain-compose.yml` and its local file say, once read."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from brain.core.errors import BadInput
from brain.core.findings import Finding
from brain.core.records import EMPTY
from brain.core.text import did_you_mean
from brain.core.times import HOUR, MINUTE

POLICY_FILE = "brain-compose.yml"
LOCAL_FILE = "brain-compose.local.yml"
SIGNERS_FILE = "allowed_signers"
SECRETS_FILE = "MYSECRETS"
PACK_FOLDER = "guardian/"
MISSIONS_FOLDER = "missions/"
DEFAULT_FOLDER = ".brain/"
BRAIN_FOLDERS = (DEFAULT_FOLDER, "brain/", "")
DEFAULT_MODE = "prod"
MAX_TTL = 8.0 * HOUR
PULL_REQUEST, SQUASH = "pull-request", "squash"


class SessionMode(NamedTuple):
    read_only: bool = False
    permissions: Mapping[str, str] = EMPTY
    """By file type: write, confirm, scope-only, read or false."""


class Policy(NamedTuple):
    default_branch: str = ""
    language: str = "en"
    modes: Mapping[str, SessionMode] = EMPTY
    priority: tuple[str, ...] = ("dev", "prod", "toolkit-only")
    invariants: tuple[str, ...] = ()
    claim_ttl: float = 2.0 * HOUR
    require_claims: bool = False
    ask_when_stale: bool = False
    auto: str = ""
    """What an edit claims. Unless the policy says, the whole file."""
    free_paths: tuple[str, ...] = ()
    enforces_claims: bool = True
    combines: bool = False
    landing_branches: tuple[str, ...] = ()
    landing_test: str = ""
    landing_via: str = "push"
    landing_method: str = "merge"
    landing_timeout: float = 30.0 * MINUTE
    worktree_setup: str = ""
    approvers: tuple[str, ...] = ()
    approvals: int = 1
    ledger_branch: str = "brain-ledger"
    ledger_remote: str = ""
    network_timeout: float = 15.0
    ledger_rate: int = 4
    require_seal: bool = False
    included: tuple[str, ...] = ()
    search_model: str = ""
    bundle_budget: int = 64 * 1024
    warnings: tuple[Finding, ...] = ()

    @property
    def shares_edits(self) -> bool:
        return self.auto == "shared"

    def mode(self, name: str) -> SessionMode:
        return self.modes.get(name, SessionMode())

    def permission(self, mode: str, file_type: str) -> str:
        return self.mode(mode).permissions.get(file_type, "write")

    def known_mode(self, typed: str) -> str:
        """Once modes are declared, a misspelt one must not escape their permissions."""
        name = typed.strip().lower()
        known = sorted({*self.modes, *self.priority, DEFAULT_MODE})
        if not name or (self.modes and name not in known):
            raise BadInput(
                "unknown-mode",
                f"there is no mode {typed!r}",
                f"{did_you_mean(name, known)}The modes are: {', '.join(known)}.",
            )
        return name


class LocalSettings(NamedTuple):
    instance: str = ""
    mode: str = ""
    clients: Mapping[str, tuple[str, ...]] = EMPTY
    """By client, the options that `brain run` gives it in place of its least permissions."""
    warnings: tuple[Finding, ...] = ()


def find_brain_folder(exists: Callable[[str], bool]) -> str | None:
    """The folder that holds the policy file, with a final slash unless it is the root."""
    found = [folder for folder in BRAIN_FOLDERS if exists(folder + POLICY_FILE)]
    if len(found) > 1:
        raise BadInput(
            "two-brain-folders",
            "there are two brain folders: " + " and ".join(f + POLICY_FILE for f in found),
            "Keep one of those files.",
        )
    return found[0] if found else None

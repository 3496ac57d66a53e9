"""Which copy of the policy applies where. A change never judges itself."""

import contextlib
from collections.abc import Callable

from brain.config import policy_files
from brain.config.policy import Policy
from brain.config.upstream import Upstream
from brain.core.errors import BadInput, ObjectMissing
from brain.git.repository import Repository


def trusted_policy(repo: Repository, claimed: Policy) -> Policy:
    """The default branch's own policy, if it has one."""
    return _landed_policy(repo, claimed, policy_files.policy_or_defaults) or claimed


def working_policy(repo: Repository) -> Policy:
    """What commands go by."""
    return with_landed_ledger(repo, policy_files.policy_in_work_tree(repo))


def with_landed_ledger(repo: Repository, own: Policy) -> Policy:
    """The default branch names the ledger's branch, and those where work lands.

    A checkout that differed would claim alone, or free other sessions' claims.
    """
    # Whoever mends a broken policy needs the ledger too, and so does an offline partial clone.
    with contextlib.suppress(BadInput, ObjectMissing):
        if landed := _landed_policy(repo, own, policy_files.policy_in_commit):
            return own._replace(
                ledger_branch=landed.ledger_branch, landing_branches=landed.landing_branches
            )
    return own


def _landed_policy(
    repo: Repository, claimed: Policy, read: Callable[[Repository, str | None], Policy]
) -> Policy | None:
    """A checkout could name any branch as the default one, so it is asked last."""
    for upstream in (Upstream(repo, Policy()), Upstream(repo, claimed)):
        if policy_files.folders_in_commit(repo, tip := upstream.tip()):
            policy = read(repo, tip)
            return policy._replace(default_branch=policy.default_branch or upstream.branch)
    return None

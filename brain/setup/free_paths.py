"""Suggesting `claims.free`: files that most changes touch, and that nobody should wait for."""

import re
from collections import Counter

from brain.git import graph
from brain.git.repository import Repository

_COMMITS = 300
_LEAST_SHARE, _LEAST_COMMITS = 0.02, 3
_MOST = 12
# A busy source file is where real collisions are, so being busy is not enough.
_OF_A_FREE_KIND = r"""(?ix) (^|/) (
    (change-?log|changes|history|news|release[-_]?notes|releases|authors|contributors)
        (\.(md|rst|txt|adoc))?
    | [^/]+ \. (lock|lockb|lockfile) | [^/]+ [-.] lock \. (json|ya?ml|hcl)
    | go\.sum | npm-shrinkwrap\.json | Package\.resolved
    | [^/]+ ([._]generated\.\w+ | \.min\.(js|css) | _pb2\.pyi? | \.pb\.go)
) $"""


def suggest_free_paths(repo: Repository) -> list[str]:
    """The busiest first."""
    if (head := repo.head()) is None:
        return []
    oids = graph.revisions(repo, f"--max-count={_COMMITS}", "--no-merges", head)
    counts = Counter(path for commit in graph.describe(repo, oids) for path in commit.changes)
    return [
        path
        for path, count in counts.most_common()
        if count >= max(_LEAST_COMMITS, _LEAST_SHARE * len(oids))
        and re.search(_OF_A_FREE_KIND, path)
        and repo.objects.file(head, path)
    ][:_MOST]

"""The kinds of step. Each returns its outcome, or None if it does not fit the work as it is."""

import contextlib
import dataclasses
import json
import random
import time
from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.clients import Done
from benchmarks.random_walk.changes import Author, Change, Files
from benchmarks.random_walk.team import Team, Violation, Work
from benchmarks.random_walk.verdicts import (
    NotJudged,
    conflicts_of,
    expect_verdict,
    require_no_conflict,
    require_that_all_merge,
)

Step = Callable[[Work], str | None]
Maker = Callable[[Files], Change | None]

EDIT_TOOL, SHELL, NO_EVENT = "edit tool", "shell", "no event"
ALLOWED, DONE = "allowed", "done"
_WORKTREES_BY_CLONE = ((2, 1), (2, 1), (2, 2), (3,), (1, 1, 1))
_STAYS, _COMES_BACK = 0.8, 0.3
"""The chances that the next step is in the same clone, and that an agent who is gone resumes."""


class Walk:
    def __init__(self, team: Team, chance: random.Random) -> None:
        self._team, self._chance, self._oracle = team, chance, team.oracle
        self._author = author = Author(chance)
        team.set_up(author.first_files(), chance.choice(_WORKTREES_BY_CLONE))
        self._clone = team.works[0].clone
        self._kinds: dict[str, tuple[float, Step]] = {
            "lines, by edit tool": (26, partial(self._change_lines, EDIT_TOOL)),
            "lines, by shell": (10, partial(self._change_lines, SHELL)),
            "lines, with no event": (10, partial(self._change_lines, NO_EVENT)),
            "add a file": (2.5, partial(self._change_paths, author.add)),
            "delete a file": (1, partial(self._change_paths, author.delete)),
            "rename a file": (2, partial(self._change_paths, author.rename_file)),
            "rename a folder": (1.5, partial(self._change_paths, author.rename_folder)),
            "change a mode": (1.5, partial(self._change_paths, author.mode)),
            "discard": (3, self._discard),
            "commit": (10, self._commit),
            "amend": (8, self._amend),
            "push": (3, self._push),
            "rebase": (4, self._rebase),
            "merge the target": (3, self._merge_target),
            "merge another's work": (2, partial(self._merge, squash=False)),
            "squash another's work": (1.5, partial(self._merge, squash=True)),
            "pick another's commit": (3, self._pick),
            "a reviewer's commit": (4, self._review),
            "the target moves": (4, self._move_target),
            "land by merge": (2.5, partial(self._land, squash=False)),
            "land by squash": (2.5, partial(self._land, squash=True)),
            "quit": (1, partial(self._leave, says_so=True)),
            "crash": (1, partial(self._leave, says_so=False)),
            "expire": (0.5, self._expire),
        }

    def step(self) -> tuple[str, str]:
        """Takes one step, and returns its kind and its outcome."""
        team, chance = self._team, self._chance
        weights = [weight for weight, _ in self._kinds.values()]
        while True:
            stays = chance.random() < _STAYS
            work = chance.choice([w for w in team.works if w.clone == self._clone or not stays])
            self._clone = work.clone
            if work.client:
                (team.doing,) = chance.choices(list(self._kinds), weights)
                take = self._kinds[team.doing][1]
            elif chance.random() < _COMES_BACK:
                team.doing, take = "resume", self._resume
            else:
                continue
            team.journal.append(f"{work.branch}: {team.doing}")
            try:
                outcome = take(work)
            except NotJudged as reason:
                outcome = f"not judged: {reason}"
            team.journal.append(f"  = {outcome or 'does not fit'}")
            if outcome:
                return team.doing, outcome

    def _change_lines(self, way: str, work: Work) -> str | None:
        change = self._author.lines(work.files)
        return self._make(work, change, way, is_of_lines=True) if change else None

    def _change_paths(self, make: Maker, work: Work) -> str | None:
        if not (change := make(work.files)):
            return None
        ways = (EDIT_TOOL, SHELL, NO_EVENT) if change.path else (SHELL, NO_EVENT)
        return self._make(work, change, self._chance.choice(ways), is_of_lines=False)

    def _make(self, work: Work, change: Change, way: str, *, is_of_lines: bool) -> str:
        team, before = self._team, work.files
        commit = self._oracle.commit(change.files, work.head)
        conflicts = conflicts_of(team, work, commit)
        team.journal.append(f"  {change.summary}; conflicts: {[w.branch for w in conflicts]}")
        landed, after = self._oracle.files(team.target), change.files
        touched = (path for path in {*before, *after} if before.get(path) != after.get(path))
        if conflicts and all(landed.get(path) == after.get(path) for path in touched):
            raise NotJudged("it puts a file back as the target has it")
        for other in team.others(work):
            if other.clone != work.clone and other.removed & change.removed and not conflicts:
                raise NotJudged("the same removal on two machines")
            is_unseen = other.clone != work.clone and (other.on_disk or other.head != other.pushed)
            is_shared = is_unseen and change.path in other.files and change.path in before
            if is_shared and not conflicts and change.path not in self._oracle.files(team.target):
                raise NotJudged("a new file that two machines have")
        # Only then is the conflict sure to be between lines of files that have one name.
        is_plain = is_of_lines and all(w.files.keys() == before.keys() for w in conflicts)
        work.was_stopped |= bool(conflicts)
        team.catch_up(work, for_an_edit=way == EDIT_TOOL and is_of_lines and is_plain)
        if way == EDIT_TOOL:
            done = self._edit(work, change)
            if done.code or is_plain:
                expect_verdict(done, conflicts)
            if done.code:
                return "denied at the edit"
        else:
            with self._in_the_shell(work, is_reported=way == SHELL):
                team.write(work, change.files)
        if conflicts:
            expect_verdict(self._try_to_commit(work), conflicts)
            team.git(work.folder, "reset", "-q")
            team.write(work, before)
            team.look(work)
            return "refused at the commit"
        work.on_disk = commit if change.files != work.committed else ""
        work.removed |= change.removed
        if not is_of_lines:
            self._commit(work)
            work.must_push = True
        return ALLOWED

    def _edit(self, work: Work, change: Change) -> Done:
        file = self._team.box.root / work.folder / change.path
        given = {"file_path": str(file), "content": change.files[change.path].text}
        event = partial(self._team.event, work, tool_name="Write", tool_input=given)
        if not (done := event("PreToolUse", check=False)).code:
            self._team.write(work, change.files)
            event("PostToolUse")
        return done

    @contextlib.contextmanager
    def _in_the_shell(self, work: Work, *, is_reported: bool) -> Iterator[None]:
        event = partial(self._team.event, work, tool_name="Bash", tool_input={"command": "make"})
        if is_reported:
            event("PreToolUse")
        yield
        work.is_unseen = True
        if is_reported:
            event("PostToolUse")

    def _git(self, work: Work, *words: str, check: bool = True) -> Done:
        """Runs a command in the agent's shell, or as someone at that worktree's terminal."""
        with self._in_the_shell(work, is_reported=self._chance.random() < 0.3):
            return self._team.git(work.folder, *words, check=check)

    def _try_to_commit(self, work: Work, *options: str) -> Done:
        self._team.catch_up(work)
        self._team.git(work.folder, "add", "-A")
        message = f"Step {self._chance.getrandbits(32):x}"
        return self._git(work, "commit", "-qm", message, *options, check=False)

    def _note_new_head(self, work: Work, *, must_push: bool = True) -> None:
        work.head, work.files = self._team.head(work.folder), self._team.read(work.folder)
        work.committed, work.on_disk, work.can_amend = work.files, "", False
        work.must_push |= must_push

    def _discard(self, work: Work) -> str | None:
        if not work.on_disk:
            return None
        self._git(work, "reset", "-q", "--hard")
        work.on_disk, work.files = "", work.committed
        return DONE

    def _commit(self, work: Work) -> str | None:
        if not work.on_disk:
            return None
        expect_verdict(self._try_to_commit(work), [])
        self._note_new_head(work, must_push=self._chance.random() < 0.5)
        work.can_amend = True
        self._pull_review(work)
        return ALLOWED

    def _pull_review(self, work: Work) -> None:
        if work.review:
            self._team.catch_up(work)
            self._git(work, "merge", "-q", "--no-edit", f"origin/{work.branch}")
            work.review = ""
            self._note_new_head(work)

    def _settle(self, work: Work) -> None:
        """Leaves it with nothing uncommitted, nothing to pull, and all the news."""
        self._commit(work)
        self._pull_review(work)
        self._team.catch_up(work)

    def _amend(self, work: Work) -> str | None:
        if not (work.on_disk and work.can_amend) or work.review:
            return None
        require_no_conflict(self._team, work, self._oracle.commit(work.files, f"{work.head}^"))
        expect_verdict(self._try_to_commit(work, "--amend", "--allow-empty"), [])
        self._note_rewrite(work)
        work.can_amend = True
        return ALLOWED

    def _note_rewrite(self, work: Work) -> None:
        self._note_new_head(work)
        for other in self._team.others(work):
            other.copies |= other.carries & {work.branch}

    def _push(self, work: Work) -> str | None:
        if work.review or work.head in (work.pushed, self._team.target):
            return None
        self._team.catch_up(work)
        self._team.push(work)
        return ALLOWED

    def _is_behind(self, work: Work) -> bool:
        missing = ("rev-list", "-1", f"{work.head}..{self._team.target}")
        return bool(self._team.box.run("oracle.git", "git", *missing))

    def _rebase(self, work: Work) -> str | None:
        if not self._is_behind(work):
            return None
        self._settle(work)
        self._replay(work, "rebase", "origin/main")
        self._note_rewrite(work)
        work.copies |= work.carries
        return DONE

    def _replay(self, work: Work, command: str, source: str) -> None:
        """What a rebase or a pick makes is known only afterwards, so it may have to be undone."""
        team, work.is_unseen = self._team, True
        try:
            if team.git(work.folder, command, source, check=False).code:
                team.git(work.folder, command, "--abort")
                raise NotJudged("git stopped it")
            require_no_conflict(team, work, team.head(work.folder))
        except NotJudged:
            team.git(work.folder, "reset", "-q", "--hard", work.head)
            team.look(work)
            raise

    def _merge_target(self, work: Work) -> str | None:
        if not self._is_behind(work):
            return None
        self._settle(work)
        require_no_conflict(self._team, work, self._oracle.merge(work.head, self._team.target))
        self._git(work, "merge", "-q", "--no-edit", "origin/main")
        self._note_new_head(work)
        return ALLOWED

    def _source_for(self, work: Work) -> Work | None:
        """Another's work that has something to take, which is then at hand in this clone."""
        other = self._chance.choice(self._team.others(work))
        if work.branch in other.carries or self._oracle.adds_nothing(self._team.target, other.head):
            return None
        if other.review or self._oracle.adds_nothing(work.head, other.head):
            return None
        self._team.push(other, "--no-verify")
        self._settle(work)
        return other

    def _note_taken(self, work: Work, source: Work, *, is_copy: bool) -> None:
        self._note_new_head(work)
        taken = {source.branch} | source.carries
        work.removed |= source.removed
        work.copies |= taken if is_copy else source.copies
        for each in self._team.works:
            if each is work or work.branch in each.carries:
                each.carries |= taken - {each.branch}

    def _merge(self, work: Work, *, squash: bool) -> str | None:
        if not (source := self._source_for(work)):
            return None
        merged = self._oracle.merge(work.head, source.head, squash=squash)
        require_no_conflict(self._team, work, merged)
        self._git(work, "merge", "-q", "--squash" if squash else "--no-edit", source.head)
        if squash:
            expect_verdict(self._try_to_commit(work), [])
        self._note_taken(work, source, is_copy=squash)
        return ALLOWED

    def _pick(self, work: Work) -> str | None:
        if not ((source := self._source_for(work)) and source.can_amend):
            return None
        self._replay(work, "cherry-pick", source.head)
        self._note_taken(work, source, is_copy=True)
        return DONE

    def _review(self, work: Work) -> str | None:
        team, oracle = self._team, self._oracle
        if work.review or oracle.adds_nothing(team.target, work.head):
            return None
        if any(other.head == work.head for other in team.others(work)):
            return None  # it may have nothing of its own to review
        if not (change := self._author.lines(work.committed, may_remove=False)):
            return None
        review = oracle.commit(change.files, work.head)
        reviewed = dataclasses.replace(work, review=review)
        require_that_all_merge(team, team.target, [reviewed, *team.others(work)])
        team.push(work, "--no-verify")
        team.journal.append(f"  {change.summary}")
        team.push_on_the_forge(f"{review}:refs/heads/{work.branch}")
        work.review = work.pushed = review
        return DONE

    def _move_target(self, _: Work) -> str | None:
        team, author = self._team, self._author
        of_paths = [
            author.add,
            author.delete,
            author.mode,
            author.rename_file,
            author.rename_folder,
        ]
        make: Maker = self._chance.choice([*of_paths, *[author.lines] * 10])
        if not (change := make(self._oracle.files(team.target))):
            return None
        moved = self._oracle.commit(change.files, team.target)
        require_that_all_merge(team, moved, team.works)
        team.journal.append(f"  {change.summary}")
        team.push_on_the_forge(f"{moved}:refs/heads/main")
        team.target = moved
        return DONE

    def _land(self, work: Work, *, squash: bool) -> str | None:
        team, oracle = self._team, self._oracle
        if work.carries or oracle.adds_nothing(team.target, work.on_disk or work.head):
            return None
        self._commit(work)
        landed = oracle.merge(team.target, work.review or work.head, squash=squash)
        assert landed, "work in flight always merges with the target"
        require_that_all_merge(team, landed, team.others(work))
        team.catch_up(work)
        team.push(work)
        team.brain(work.folder, "check", "--base", "origin/main", "--head", work.pushed)
        if self._chance.random() < 0.5:
            team.stop_agent(work, says_so=True)
        team.push_on_the_forge(f"{landed}:refs/heads/main", f":refs/heads/{work.branch}")
        team.target = landed
        team.catch_up(work)
        self._expect_no_claim(work)
        team.works.remove(work)
        for other in team.works:
            other.carries.discard(work.branch)
        team.begin(work.folder, work.clone, work.client)
        return "landed"

    def _expect_no_claim(self, work: Work) -> None:
        status = json.loads(self._team.brain(work.clone, "status", "--json", "--no-sync").out)
        for claim in status["claims"]:
            footprints = (each["branch"] for each in claim.get("footprints", ()))
            if work.branch in {*claim["branches"], *footprints}:
                raise Violation(f"a claim outlived its landed work: {claim}")
        states = {row["state"] for row in status["work"] if row["branch"] == work.branch}
        if not work.client and states - ({"waiting", "stalled"} if work.was_stopped else set()):
            raise Violation(f"{work.branch} has landed, and is still listed as work")

    def _leave(self, work: Work, *, says_so: bool) -> str:
        self._team.stop_agent(work, says_so=says_so)
        return DONE

    def _expire(self, work: Work) -> str | None:
        if self._oracle.adds_nothing(self._team.target, work.on_disk or work.head):
            return None
        self._commit(work)
        self._team.look(work)
        self._team.brain(work.folder, "renew", "--ttl", "1s")
        self._team.stop_agent(work, says_so=False)
        time.sleep(1)
        work.has_expired = True
        return DONE

    def _resume(self, work: Work) -> str:
        self._team.start_agent(work, "resume")
        if work.has_expired:
            self._team.brain(work.folder, "renew", "--ttl", "2h", check=False)
            work.has_expired = False
        return DONE

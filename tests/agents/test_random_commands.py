"""Two agents write lines and run random git commands. Neither loses a line by the other's."""

import os
import random

import pytest

from tests.agents.running import Agent

SEEDS = range(int(os.environ.get("SEEDS", "1")))
STEPS = 50
FILES = ("a.txt", "b.txt", "deep/c.txt")
COMMANDS = """
git add -A
git add {file}
git add -A && git commit -m x
git commit -am x
git commit -m x
git commit -m x -- {file}
git commit --amend -m y
git stash
git stash -u
git stash push -u -- {file}
git stash pop
git stash apply
git stash drop
git stash clear
git stash -u && git stash pop
git reset
git reset --hard
git reset --hard HEAD~
git reset --soft HEAD~
git reset --hard origin/main
git checkout .
git checkout -- {file}
git checkout -f main
git restore -SW {file}
git clean -fd
git rm -f {file}
git switch -c new{number}
git switch --detach origin/main
git checkout -B {branch} origin/main
git branch -D {branch}
git update-ref refs/heads/{branch} origin/main
git rebase --autostash --onto origin/main HEAD~
git revert --no-edit HEAD
git worktree remove --force {other}
git -C {other} reset --hard
git -C {other} clean -fd
git -C {other} stash -u
rm -r {other}/{file}
""".strip().split("\n")
WRAPPERS = ("{}", "{}", "command {}", "bash -c '{}'", "(cd . && {})")


def lines_of(agent):
    """Those in its files, and those in the stash."""
    checkout, name = agent.checkout, agent.name
    paths = [checkout.path / file for file in FILES]
    at_hand = "".join(path.read_text() for path in paths if path.exists())
    stashed = checkout.git("log", "-g", "--format=%H", "refs/stash", code=None).out.split()
    trees = [f"{commit}{parent}" for commit in stashed for parent in ("", "^3")]
    kept = "".join(checkout.git("grep", "-h", name, tree, code=None).out for tree in trees)
    return [{line for line in text.split() if line.startswith(name)} for text in (at_hand, kept)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("shares_a_checkout", [True, False])
def test_neither_loses_a_line(sharer, seed, shares_a_checkout):
    chance = random.Random(f"{seed} {shares_a_checkout}")
    sharer.commit({file: "".join(f"base{n}\n" for n in range(9)) for file in FILES[:2]})
    sharer.git("push", "-q", "origin", "HEAD:main")
    sharer.brain("end")
    places = [sharer.worktree("left")]
    places.append(places[0] if shares_a_checkout else sharer.worktree("right"))
    agents = [
        Agent(place, name).start() for place, name in zip(places, ("one", "two"), strict=True)
    ]
    journal, outcomes = [], set()
    for number in range(STEPS):
        agent, other = chance.sample(agents, 2)
        file = chance.choice(FILES)
        command = f"mkdir -p deep && echo {agent.name}{number} >>{file}"
        if chance.random() < 0.65:
            branch = chance.choice(("left", "right"))
            command = chance.choice(WRAPPERS).format(chance.choice(COMMANDS))
            command = command.format(
                file=file, number=number, branch=branch, other=other.checkout.path
            )
        if agent.denial(command):
            outcomes.add("denied")
            continue
        outcomes.add("run")
        journal.append(f"{agent.name}: {command}")
        at_hand, stashed = lines_of(other)
        agent.checkout.run("bash", "-c", command, code=None)
        agent.event("PostToolUse", tool_name="Bash", tool_input={"command": command})
        now_at_hand, now_stashed = lines_of(other)
        assert (at_hand <= now_at_hand, stashed <= now_stashed) == (True, True), "\n".join(journal)
    assert outcomes == {"denied", "run"}

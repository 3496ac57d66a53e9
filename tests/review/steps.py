import re
import shlex

from tests.world import TOKEN


def project(world, claims):
    """A commit here waits for the background, so that may push at once."""
    return world.project(
        policy=f"claims: {{auto: {claims}, combine: true}}\nledger: {{rate: 600}}\n"
    )


def edit(checkout, number, path=TOKEN):
    old = next(s for s in checkout.read(path).splitlines() if s.split()[1:2] == [str(number)])
    return checkout.replace(path, f"{old}\n", f"{old} by {checkout.path.name}\n")


def squash(web, branch="feature", onto="main"):
    """As the forge's button does, which then deletes the branch."""
    web.git("fetch", "-q")
    web.git("switch", "-q", "--detach", f"origin/{onto}")
    web.git("merge", "-q", "--squash", f"origin/{branch}")
    web.git("commit", "-qm", "Squashed")
    web.git("push", "-q", "origin", f"HEAD:{onto}", f":{branch}")


def news(checkout):
    return " ".join(signal["message"] for signal in checkout.inbox())


def commands(said):
    """Those that the `next:` lines give, as words."""
    lines = re.findall(r"next: (.*)", said)
    return [shlex.split(each) for line in lines for each in re.findall(r"`([^`]+)`", line)]


def follow(checkout, said, start, code=0):
    """Run the command that begins so, exactly as it was printed."""
    words = next(each for each in commands(said) if shlex.join(each).startswith(start))
    return checkout.brain(*words[1:], code=code) if words[0] == "brain" else checkout.run(*words)


def say_yes(human):
    (decision,) = human.status()["decisions"]
    human.run("sh", "-c", decision["commands"][0])
    return decision

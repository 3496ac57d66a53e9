"""The tutorial, as a reader would type it. Only the phone is a stand-in."""

import re

from tests.world import PROJECT


def test_the_tutorial(world, telegram):
    text = (PROJECT / "docs/tutorial.md").read_text()
    here = world.at(".").with_env(**telegram.env)
    for kind, block in re.findall(r"(?ms)^```(sh|console)\n(.*?)^```", text):
        if block.startswith("brain supervise") and telegram.rings:
            telegram.type("yes", reply_to=telegram.rings[0])
        typed = block if kind == "console" else re.sub(r"(?m)^(?=.)", "$ ", block)
        for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", typed):
            if command.startswith("cd "):
                here = here.inside(command.removeprefix("cd "))
                continue
            is_refused = "refused" in shown or "may not" in shown
            said = here.run("bash", "-c", command, code=int(is_refused)).text
            for line in shown.splitlines():
                assert re.search(".*".join(map(re.escape, line.split("..."))), said), said
    (question,) = telegram.rings
    assert "+Prices exclude tax." in question["text"]
    assert "exclude tax" in world.at("shop.git").git("show", "tax:rules.md").out

"""Order must not depend on clocks, which differ between machines and get set back."""

import sys

from tests.simulator import Simulator


def test_a_slow_clock_does_not_jump_the_queue():
    ledger = Simulator()
    ledger.claim("holder", "src/")
    ledger.claim("first", "src/", if_taken="queue")
    ledger.now -= 300
    ledger.claim("second", "src/", if_taken="queue")
    ledger.do("holder", "release")
    assert ledger.table() == [("first", "src/", "held"), ("second", "src/", "waiting")]


def test_the_outbox_keeps_its_order_when_the_clock_is_set_back(world, a):
    world.go_offline()
    a.brain("claim", "src/", "--offline")
    behind = "import time; real = time.time; time.time = lambda: real() - 300"
    a.run(sys.executable, "-P", "-c", f"{behind}; import brain.__main__", "release")
    world.go_online()
    assert a.claims() == []

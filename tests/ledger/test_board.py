from brain.claims.board import INDEX, render_views
from tests.simulator import Simulator


def test_the_board_does_not_grow_with_unread_signals():
    ledger = Simulator()
    for number in range(100):
        ledger.do("one", "signal", kind="INFO", to="all", message=f"note {number}")
    board = render_views(ledger.state, ledger.now)[INDEX].decode()
    assert board.count("| note ") == 20
    assert "| note 99 |" in board
    assert "(80 older signals)" in board

"""The claim rules on a ledger in memory, where hours pass in one line."""

import json
from functools import partial

from brain.claims.model import Caller, live_claims
from brain.claims.rules.reducer import reduce
from brain.claims.teamwork import SIGNALS
from brain.core.records import to_json
from brain.core.times import HOUR
from brain.decisions.model import OPEN_DECISIONS
from brain.ledger.operations import Operation, Transaction, decide
from brain.ledger.state import State


class Simulator:
    own_rules = ()

    def __init__(self, **policy):
        self.now = 1_000_000.0
        self.events = []
        self._policy = policy
        self._shards = {}
        self._count = 0

    def shards(self, table):
        return {shard: text for (name, shard), text in self._shards.items() if name == table}

    def fewest_records(self, table):
        return 0

    def preload(self, table):
        pass

    def read_shard(self, table, shard):
        return json.loads(self._shards.get((table, shard), "{}"))

    @property
    def state(self):
        return State(self)

    def operation(self, session, kind, /, **arguments):
        self._count += 1
        self.now += 0.001
        caller = Caller(session, f"worktree-{session}", "clone", "desk", **self._policy)
        return Operation(f"op{self._count}", kind, self.now, to_json(caller), to_json(arguments))

    def apply(self, operation):
        state = self.state
        turn = Transaction(state, operation, self.now, preview=False)
        outcome = decide(partial(reduce, own_rules={r.kind: r for r in self.own_rules}), turn)
        self.save(state)
        self.events += turn.events
        return outcome

    def save(self, state):
        self._shards |= {key: json.dumps(rows) for key, rows in state.changed_shards().items()}

    def do(self, session, kind, /, **arguments):
        return self.apply(self.operation(session, kind, **arguments))

    def claim_operation(self, session, *scopes, work=False, invariants=(), ttl=2 * HOUR, **options):
        commits = [{"clone": "clone", "branch": session, "tip": "f" * 40}] if work else []
        wanted = [{"scope": s, "work": commits, "invariants": list(invariants)} for s in scopes]
        return self.operation(session, "claim", wanted=wanted, ttl=ttl, **options)

    def claim(self, session, *scopes, **options):
        return self.apply(self.claim_operation(session, *scopes, **options))

    def answer(self, word):
        (decision,) = self.decisions()
        return self.do("", "answer", decision_id=decision.id, word=word, by="human")

    def pass_time(self, seconds):
        self.now += seconds
        self.do("", "sync")

    def claims(self):
        return live_claims(self.state, self.now)

    def table(self):
        return sorted((c.session, c.scope, c.state_at(self.now)) for c in self.claims())

    def decisions(self):
        return self.state[OPEN_DECISIONS].values()

    def signals(self, to):
        sent = sorted(self.state[SIGNALS].values(), key=lambda signal: signal.sent_at)
        return [signal.type for signal in sent if signal.to == to]

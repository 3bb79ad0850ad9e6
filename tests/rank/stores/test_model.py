"""Random histories, against a model that keeps every vote and rescores everything."""

import math
from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count
from typing import NamedTuple

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from samples import DAY, HOUR, NOON, Clock

from storyfold import Board
from storyfold.rank.formulas import FORMULAS

WEIGHTS, RETENTION, WINDOW, PERIOD = (
    {"click": 1, "list": 2.5, "flood": 400},
    30 * HOUR,
    6 * HOUR,
    2 * HOUR,
)
LONG_AGO = NOON - 999 * DAY
# Each formula needs an entry here, and its score in `Boards.rescored`.
OPTIONS = {
    "gravity": {},
    "window": {"window": WINDOW, "period": PERIOD},
    "decay": {"half_life": 3 * HOUR, "period": PERIOD},
    "reddit": {},
    # With so long a half-life for the retention, a vote that expires raises a score a lot.
    "rising": {"short_half_life": 6 * HOUR, "long_half_life": 48 * HOUR, "period": PERIOD},
}
items, voters = st.sampled_from("aAbcd"), st.sampled_from([None, "u", "v", "w"])
actions, formulas = st.sampled_from(list(WEIGHTS)), st.sampled_from(list(FORMULAS))
hours = st.sampled_from([0, 0, 1, 2, 5, 13, 28, 29]).map(lambda n: n * HOUR)
TAGS = ["x", "y"]
FADING = ("decay", "rising")  # where rounding may break a tie
_boards = count()


@dataclass
class Thing:
    touched: object
    created: object = None
    fixed: bool = False
    base: float = 0
    penalty: float = 1
    blocked: bool = False
    into: str | None = None
    tags: frozenset = frozenset()
    founder: str | None = None
    added: object = None
    edited: object = LONG_AGO
    votes: list = field(default_factory=list)  # (voter, action, at, spelling)


class Row(NamedTuple):
    minus_score: float
    age: float
    name: str
    label: str
    points: float


def faded(thing, votes, now, half_life):
    given = [(thing.base, thing.created), *((WEIGHTS[v[1]], v[2]) for v in votes)]
    return sum(points * 0.5 ** ((now - at) / HOUR / half_life) for points, at in given)


class Boards(RuleBasedStateMachine):
    def __init__(self, store, backup=None):
        super().__init__()
        self.clock, self.things, self.name = Clock(), {}, f"board {next(_boards)}"
        self.words, self.turn = set(), 0
        self.latest, self.places, self.board = self.clock.now - 999 * HOUR, (store, backup), None

    @initialize(formula=formulas, normalize=st.booleans(), min_voters=st.sampled_from([0, 0, 2]))
    def open(self, formula, normalize, min_voters):
        self.normalize, self.min_voters = normalize, min_voters
        self.configure(formula)

    @rule(formula=formulas)
    def configure(self, formula):
        if self.board:
            self.board.close()
        self.formula = formula
        self.board = Board(
            self.name, store=self.places[0], backup=self.places[1], clock=self.clock, formula=formula,
            weights=WEIGHTS, retention=RETENTION, normalize=self.normalize,
            min_voters=self.min_voters, change_settings=True, **OPTIONS[formula],
        )  # fmt: skip

    def teardown(self):
        if self.board:
            self.board.close()
            if self.places[1]:
                with Board(self.name, store=self.places[1], clock=self.clock) as self.board:
                    self.agrees()

    def reach(self, time):
        self.latest = max(self.latest, time)
        horizon = self.latest - RETENTION
        self.things = {n: t for n, t in self.things.items() if t.touched > horizon or t.blocked}
        for thing in self.things.values():
            thing.votes = [vote for vote in thing.votes if vote[2] > horizon]

    def follow(self, item):
        name = item.lower() if self.normalize else item
        while name in self.things and self.things[name].into:
            self.things[name].touched = max(self.things[name].touched, self.latest)
            name = self.things[name].into
        return name

    def home(self, item, touched):
        thing = self.things.setdefault(self.follow(item), Thing(touched))
        thing.touched = thing.edited = touched
        return thing

    def cast(self, thing, vote):
        voter, action, at, _ = vote
        apart = PERIOD if "period" in OPTIONS[self.formula] else timedelta.max
        if voter and any(v[:2] == (voter, action) and abs(v[2] - at) < apart for v in thing.votes):
            return False
        thing.votes.append(vote)
        thing.touched = max(thing.touched, at)
        if not thing.fixed and (not thing.created or at < thing.created):
            thing.created, thing.founder = at, voter
        return True

    @rule(time=hours)
    def wait(self, time):
        self.clock.now += time

    @rule(votes=st.lists(st.tuples(items, voters, actions, hours), min_size=1, max_size=6))
    def vote(self, votes):
        sent, counted = [], 0
        for item, voter, action, ago in votes:
            at = self.clock.now - ago
            self.reach(at)
            counted += self.cast(
                self.things.setdefault(self.follow(item), Thing(at)), (voter, action, at, item)
            )
            sent.append({"item": item, "voter": voter, "action": action, "at": at})
        assert self.board.vote_many(sent) == counted

    @rule(item=items, voter=st.sampled_from("uvw"), action=actions)
    def withdraw(self, item, voter, action):
        thing = self.things.get(self.follow(item), Thing(None))
        before, thing.votes = thing.votes, [v for v in thing.votes if v[:2] != (voter, action)]
        assert self.board.withdraw(item, voter=voter, action=action) == (before != thing.votes)

    @rule(voter=st.sampled_from("uvw"))
    def forget(self, voter):
        erased = 0
        for thing in self.things.values():
            times = [v[2] for v in thing.votes if v[0] == voter]
            erased += len(times)
            thing.votes = [v for v in thing.votes if v[0] != voter]
            others = [v[2] for v in thing.votes]
            voted_at_birth = thing.created in times and thing.created != thing.added
            is_founder = thing.founder == voter if thing.founder else voted_at_birth
            is_reborn = is_founder and thing.created > self.latest - RETENTION
            if is_reborn:
                first = min(filter(None, [thing.added, *others]), default=None)
                thing.fixed |= bool(first) and first == thing.added
                thing.created = first and max(first, thing.created)
                thing.founder = None
            if is_reborn or times:
                thing.touched = max([thing.edited, thing.created or LONG_AGO, *others])
        self.reach(self.latest)
        assert self.board.forget(voter) == erased

    @precondition(lambda self: self.normalize)
    @rule(word=items, blocked=st.booleans())
    def block_word(self, word, blocked):
        (self.board.block_words if blocked else self.board.unblock_words)([word])
        (self.words.add if blocked else self.words.discard)(word.lower())

    @rule(
        item=items,
        ago=st.none() | hours,
        base=st.sampled_from([None, 0, 3]),
        penalty=st.sampled_from([None, 0.5, 2]),
        tags=st.none() | st.frozensets(st.sampled_from(TAGS)),
    )
    def add(self, item, ago, base, penalty, tags):
        created = None if ago is None else self.clock.now - ago
        self.board.add(item, created=created, base_points=base, penalty=penalty, tags=tags)
        self.reach(created or self.latest)
        thing = self.home(item, self.clock.now)
        if created or not thing.created:
            thing.created, thing.fixed = created or self.clock.now, True
            thing.added, thing.founder = thing.created, None
            self.reach(thing.created)
        thing.added = thing.added or self.clock.now
        thing.tags = thing.tags if tags is None else tags
        thing.base, thing.penalty = thing.base if base is None else base, penalty or thing.penalty

    @rule(item=items, blocked=st.booleans())
    def block(self, item, blocked):
        (self.board.block if blocked else self.board.unblock)(item)
        self.home(item, self.clock.now).blocked = blocked

    @rule(item=items)
    def remove(self, item):
        assert self.board.remove(item) == bool(
            self.things.pop(item.lower() if self.normalize else item, None)
        )

    @rule(item=items, into=items)
    def merge(self, item, into):
        self.board.merge(item, into=into)
        source, target = self.home(item, self.clock.now), self.home(into, self.clock.now)
        if source is not target:
            if source.created and (not target.created or source.created < target.created):
                target.created, target.founder = source.created, source.founder
            target.added = min(filter(None, (source.added, target.added)), default=None)
            target.fixed, target.base = target.fixed or source.fixed, target.base + source.base
            for vote in sorted(source.votes, key=lambda vote: vote[2]):
                self.cast(target, vote)
            self.things[self.follow(item)] = Thing(source.touched, into=self.follow(into))

    @rule(ahead=hours)
    def store_sums_as_a_reader_with_a_fast_clock_does(self, ahead):
        self.board._store.store_sums(list("aAbcd"), (self.clock.now + ahead).timestamp())

    @precondition(lambda self: self.formula == "rising")
    @rule(item=items, other=items)
    def let_an_expiry_lift_an_item(self, item, other):
        self.vote([(item, None, "flood", 29 * HOUR)] * 3 + [(item, None, "flood", 0 * HOUR)])
        self.vote([(other, None, "flood", 0 * HOUR), (other, None, "flood", 20 * HOUR)])
        self.wait(2 * HOUR)

    @rule(shift=st.sampled_from([-7, -1, 1, 7, 40]))
    def look_at_another_time(self, shift):
        self.agrees(self.clock.now + shift * HOUR)

    @invariant()
    def agrees(self, now=None):
        expected = sorted(self.rescored(now or self.clock.now))
        self.turn += 1
        tag = [None, *TAGS][self.turn % 3]
        tagged = [row for row in expected if tag is None or tag in self.things[row.name].tags]
        length = 1 + self.turn % 2 * 2
        self.same_list(self.board.top(length, now=now), expected[:length])
        if tag:
            self.same_list(self.board.top(2, tag=tag, now=now), tagged[:2])
        scores = {row.name: -row.minus_score for row in expected}
        assert self.board.scores(list("aAbcd"), now=now) == pytest.approx(
            {item: scores[self.holder(item)] for item in "aAbcd" if self.holder(item) in scores},
            abs=1e-9,
        )
        item = "abcd"[self.turn % 4]
        place = self.board.rank(item, tag=tag, now=now)
        assert place in self.places_of(self.holder(item), tagged)
        why = self.board.explain(item, now=now)
        assert (why is not None) == (self.holder(item) in self.things)
        assert bool(why and why.listed) == (self.holder(item) in scores)
        if why:
            thing = self.things[self.holder(item)]
            votes = self.counted(thing, now or self.clock.now)
            assert why.votes == Counter(vote[1] for vote in votes)
            assert (why.created, set(why.tags)) == (thing.created, thing.tags)

    def same_list(self, found, expected):
        scores = [-row.minus_score for row in expected]
        assert [ranked.score for ranked in found] == pytest.approx(scores, abs=1e-9)
        if self.formula not in FADING:
            assert [(r.item, r.points) for r in found] == [(r.label, r.points) for r in expected]

    def places_of(self, name, rows):
        own = next((row for row in rows if row.name == name), None)
        if own is None:
            return [None]
        if self.formula not in FADING or not own.minus_score:
            return [rows.index(own) + 1]
        tied = pytest.approx(own.minus_score, abs=1e-9)
        return [place for place, row in enumerate(rows, 1) if row.minus_score == tied]

    def holder(self, item):
        name = item.lower() if self.normalize else item
        while name in self.things and self.things[name].into:
            name = self.things[name].into
        return name

    def counted(self, thing, now):
        start = now - (WINDOW if self.formula == "window" else RETENTION)
        return [vote for vote in thing.votes if start < vote[2] <= now]

    def rescored(self, now):
        for name, thing in self.things.items():
            votes = self.counted(thing, now)
            alive = thing.created and thing.created <= now and thing.touched > now - RETENTION
            if not alive or thing.blocked or len({v[0] for v in votes} - {None}) < self.min_voters:
                continue
            points = sum(WEIGHTS[v[1]] for v in votes) + thing.base
            age = (now - thing.created) / HOUR
            recent, usual = faded(thing, votes, now, 6), faded(thing, votes, now, 48) / 8
            score = {
                "gravity": thing.penalty * max(points - 1, 0) / (age + 2) ** 1.8,
                "window": thing.penalty * points,
                "decay": thing.penalty * faded(thing, votes, now, 3),
                "reddit": math.log10(max(thing.penalty * points, 1))
                + thing.created.timestamp() / 45000,
                "rising": thing.penalty * max(recent - usual, 0) ** 2 / (usual + 1),
            }[self.formula]
            spellings = Counter(v[3] for v in votes if self.normalize)
            label = min(spellings, key=lambda s: (-spellings[s], s), default=name)
            if not {name, label.lower()} & self.words:
                yield Row(-score, age, name, label, points)


def test_the_model_has_every_formula():
    assert list(OPTIONS) == list(FORMULAS)


def test_a_store_agrees_with_the_model(store_url):
    examples = 60 if store_url.startswith(("redis", "sqlite")) else 12
    run_state_machine_as_test(
        lambda: Boards(store_url), settings=settings(max_examples=examples, stateful_step_count=30)
    )


def test_so_does_the_backup_of_redis(url_of):
    places = url_of("redis"), url_of("sqlite")
    run_state_machine_as_test(
        lambda: Boards(*places), settings=settings(max_examples=25, stateful_step_count=30)
    )

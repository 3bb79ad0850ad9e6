"""The clients of the soak. Each works without pause, and remembers what the server acknowledged."""

import itertools
import random
import threading
import time
from collections import deque
from contextlib import suppress

import httpx
from samples import about, hours_ago, made_up_words, rss

_numbers = itertools.count()
_STORY_SIZE = 25
_SECONDS_ON_ITS_WAY = 1  # from when an alert is received until the server has noted that


class ServerGone(Exception):
    """It was killed for good, so a request will never be answered."""


def article(topic=None):
    """No two have one title or one outlet. Without a topic, it joins the story of the moment."""
    number = next(_numbers)
    return about(number // _STORY_SIZE if topic is None else topic, number, published=hours_ago(0))


class Client(threading.Thread):
    """Repeats `round` until `finish`. A request is sent again until it is answered."""

    def __init__(self, server):
        super().__init__(daemon=True)
        self.server = server
        self.titles = set()  # of the articles that must be in a story
        self.voters = set()  # or the keys of votes that have none
        self.withdrawn = set()  # voters
        self.failure = None
        self._is_done = False
        self.start()

    def run(self):
        try:
            with suppress(ServerGone):
                while not self._is_done:
                    self.round()
        except Exception as failure:
            self.failure = failure

    def stop_soon(self):
        self._is_done = True

    def finish(self):
        self.stop_soon()
        self.join(600)
        assert not self.is_alive(), f"{type(self).__name__} still waits for the server"
        if self.failure:
            raise self.failure

    def check(self, room, votes):
        """Whatever else this client knows, against the stopped newsroom and its stories' votes."""

    def ask_once(self, method, path, body=None, **params):
        """None if the server is away, which leaves open whether it acted."""
        with suppress(httpx.TransportError):
            answer = self.server.owner.request(method, f"/api/v1/{path}", json=body, params=params)
            if answer.status_code != 503:
                return answer
        if self._is_done and self.server.process.poll() is not None:
            raise ServerGone
        time.sleep(0.1)
        return None

    def ask(self, method, path, body=None, if_done_before=None, **params):
        """`if_done_before` is the refusal that a repeat gets if an unanswered try was carried out."""
        allowed = None
        while (answer := self.ask_once(method, path, body, **params)) is None:
            allowed = if_done_before
        assert answer.is_success or answer.status_code == allowed, f"{path}: {answer.text}"
        return answer.json() if answer.content else None

    def add(self, rows, wait=True):
        added = self.ask("POST", "articles", rows, wait=wait)
        self.titles.update(row["title"] for row in rows)
        return added

    def vote(self, story, known_by="voter"):
        voter = f"reader {next(_numbers)}"
        self.ask("POST", f"stories/{story}/votes", {known_by: voter})
        self.voters.add(voter)
        return voter


class Writer(Client):
    """Adds articles, votes for the top stories, and takes back a vote for a story of its own."""

    def round(self):
        self.add([article() for _ in range(10)], wait=False)
        (own,) = self.add([article(f"alone {next(_numbers)}")])["story_ids"]
        for story in self.ask("GET", "stories", count=2)["stories"]:
            self.vote(story["id"])
            self.vote(story["id"], known_by="key")
        voter = self.vote(own)
        self.voters.remove(voter)
        self.ask("POST", f"stories/{own}/withdrawals", {"voter": voter})
        self.withdrawn.add(voter)


class Publisher(Client):
    """Keeps a feed of its latest items. They are acknowledged once a poll has their ETag."""

    def __init__(self, server, website):
        self._path = f"/feed{next(_numbers)}"
        self._url = website.url + self._path
        self._website = website
        self._items = deque(maxlen=12)
        self._feed_id = None
        self._issue = ("", "")  # the ETag and the document
        self._stored_etag = None
        website.pages[self._path] = self._answer
        super().__init__(server)

    def round(self):
        rows = [article() for _ in range(4)]
        self._items.extendleft(map(_as_item, rows))
        etag = f'"{rows[0]["id"]}"'
        self._issue = (etag, rss(*self._items))
        self._feed_id = self._feed_id or self.ask("POST", "feeds", {"url": self._url})["id"]
        while self._stored_etag != etag:
            self.ask("POST", f"feeds/{self._feed_id}/polls")
            time.sleep(0.3)
        self.titles.update(row["title"] for row in rows)
        self._website.requests.clear()

    def _answer(self, request):
        etag, document = self._issue
        self._stored_etag = request.headers["If-None-Match"]
        return (304, {}, "") if self._stored_etag == etag else (200, {"ETag": etag}, document)


def _as_item(row):
    return {
        "title": row["title"],
        "link": f"https://example.com/{row['id']}",
        "pubDate": row["published"],
        "source": row["outlet"],
    }


class Editor(Client):
    """Edits stories of its own, and undoes half of that. Between those it merges two stories
    that others are writing to, and parts them again."""

    def __init__(self, server):
        self.standing = []  # the ids of edits, the earliest first
        self.undone = 0
        self._chance = random.Random(1)
        self._stories = []  # each as the set of its titles
        self._voted = {}  # by voter, a title in the story that has the vote
        self._hidden = set()  # a title in each hidden story
        self._retitled = {}  # by a title in the story
        self._removed = set()
        super().__init__(server)

    def round(self):
        self._edit_own_stories()
        busy = self.ask("GET", "stories", count=2)["stories"]
        self._edit("POST", f"stories/{busy[1]['id']}/merges", {"into": busy[0]["id"]})
        time.sleep(0.2)
        self._undo()

    def _edit_own_stories(self):
        topic = next(_numbers)
        rows = [article(f"{side} {topic}") for side in ("one", "other") for _ in range(3)]
        one, *_, other = self.add(rows)["story_ids"]
        titles = [row["title"] for row in rows]
        self._voted[self.vote(one)] = titles[0]
        self._voted[self.vote(other)] = titles[3]
        third = rows[2]["id"]
        unchanged = [titles[:3], titles[3:]]
        kind, request, stories = self._chance.choice([
            ("merge", ("POST", f"stories/{other}/merges", {"into": one}), [titles]),
            ("split", ("POST", f"stories/{one}/splits", {"articles": [third]}), [titles[:2], titles[2:3], titles[3:]]),
            ("move", ("POST", f"stories/{other}/moves", {"articles": [third]}), [titles[:2], titles[2:]]),
            ("remove", ("POST", "removals", {"article": third}), [titles[:2], titles[3:]]),
            ("hide", ("PATCH", f"stories/{one}", {"hidden": True}), unchanged),
            ("retitle", ("PATCH", f"stories/{one}", {"title": f"Title {topic}"}), unchanged),
        ])  # fmt: skip
        self._edit(*request)
        if self._chance.random() < 0.5:
            self._undo()
            stories = unchanged
        elif kind == "remove":
            self.titles.remove(titles[2])
            self._removed.add(titles[2])
        elif kind == "hide":
            self._hidden.add(titles[0])
        elif kind == "retitle":
            self._retitled[titles[0]] = f"Title {topic}"
        self._stories += map(set, stories)

    def _edit(self, *request):
        """An edit is not safe to repeat, so the log tells whether an unanswered one was made."""
        while (answer := self.ask_once(*request)) is None and not self._new_edits():
            pass
        assert answer is None or answer.is_success, f"{request}: {answer.text}"
        (edit,) = self._new_edits()
        self.standing.append(edit)

    def _undo(self):
        self.ask("POST", "undo", {"edit": self.standing.pop()}, if_done_before=404)
        assert not self._new_edits()
        self.undone += 1

    def _new_edits(self):
        latest = self.ask("GET", "edits", count=3)
        return [edit["id"] for edit in latest if edit["id"] not in self.standing[-3:]]

    def check(self, room, votes):
        assert [edit.id for edit in room.edits(10**6)] == self.standing[::-1]
        story_of = {m.title: story for story in room.export_stories() for m in story.members}
        for titles in self._stories:
            assert {member.title for member in story_of[min(titles)].members} == titles
        assert not self._removed & story_of.keys()
        hidden = {story.id for story in room.stories(10**6, sort="size", hidden=True)}
        assert hidden == {story_of[title].id for title in self._hidden}
        assert {title: story_of[title].title for title in self._retitled} == self._retitled
        places = {vote.voter: vote.item for vote in votes if vote.voter in self._voted}
        assert places == {voter: story_of[title].id for voter, title in self._voted.items()}


class Monitor(Client):
    """Watches a new word each round, and adds three stories that have it.

    Each watch has an address of its own, since one address would soon get only digests.
    """

    def __init__(self, server, webhook):
        self.alerted = set()  # titles
        self._webhook = webhook
        self._watches = deque()
        self._kills = []  # their times
        super().__init__(server)

    def note_kill(self):
        self._kills.append(time.monotonic())

    def round(self):
        (word,) = made_up_words(1, f"watch {next(_numbers)}")
        watch = {"name": word, "query": word, "notify": [f"{self._webhook.address}/{word}"]}
        self.ask("POST", "watches", watch, if_done_before=422)
        self._watches += [each["id"] for each in self.ask("GET", "watches") if each["name"] == word]
        rows = [article(f"{word} {number}") for number in range(3)]
        rows = [{**row, "title": f"{word} {row['title']}"} for row in rows]
        heard_before = len(self._webhook.messages)
        # By chance two may be alike enough for one story, which is then told under one title.
        story_of = dict(
            zip((row["title"] for row in rows), self.add(rows)["story_ids"], strict=True)
        )
        told = set()
        while {story_of[title] for title in told} != set(story_of.values()):
            time.sleep(0.3)
            told = {title for title in story_of if self._telling(title, heard_before)}
        self.alerted |= told
        if len(self._watches) > 20:
            self.ask("DELETE", f"watches/{self._watches.popleft()}", if_done_before=404)

    def _telling(self, title, start=0):
        return [
            each for each in self._webhook.messages[start:] if title in each.subject + each.text
        ]

    def repeated(self):
        """The messages that had been received, and whose story was then told again."""
        return [message for title in self.alerted for message in self._telling(title)[:-1]]

    def check(self, room, votes):
        """A kill may repeat the one message that was on its way to an address, and no other."""
        cut_short = set()
        for message in self.repeated():
            kills = [at for at in self._kills if abs(at - message.time) < _SECONDS_ON_ITS_WAY]
            assert kills, f"sent again, though no kill was near: {message.subject}"
            cut_short.add((kills[0], message.time))
        assert len(cut_short) == len({kill for kill, _ in cut_short}), "one kill repeated several"

"""A small encoder that knows a few words in three languages, and an endpoint that serves it."""

import json
import zlib
from datetime import timedelta
from http.server import BaseHTTPRequestHandler

import numpy as np
from samples import NOON, ROOT, read_csv
from serving import Website

from storyfold.meaning.calibration import _PAIRS

THREE_LANGUAGES = ROOT / "examples" / "three-languages.csv"
# The sample's events, each by the beginnings of its articles' ids.
EVENTS = [["en-fire", "ko-fire", "zh-fire"], ["en-whale", "zh-whale"], ["ko-chess", "zh-chess"]]
MEANINGS = {
    "fire": ("fire", "화재", "火灾"),
    "chip": ("chip", "반도체", "芯片"),
    "whale": ("whale", "고래", "鲸"),
    "chess": ("chess", "체스", "象棋"),
    "library": ("library", "도서관", "图书馆"),
    "bus": ("bus fare", "버스", "公交"),
    "tea": ("spring tea", "녹차", "春茶"),
    "recall": ("recall", "리콜", "召回"),
    "lawsuit": ("lawsuit", "소송", "诉讼"),
}
WIDTH = 64
TRANSLATIONS = dict(_PAIRS)  # of the headlines by which a model is gauged


def three_languages():
    return read_csv(THREE_LANGUAGES)


def row(id_, title, hours=0, **fields):
    """At an outlet of its own, so many hours after noon."""
    published = NOON + timedelta(hours=hours, seconds=1)
    return {"id": id_, "title": title, "outlet": f"Outlet {id_}", "published": published, **fields}


def name_in(article_id):
    """Of its story."""
    return article_id.rpartition("-")[0]


def name_of(story):
    return name_in(story.members[0].id)


def ids_by_name(stories):
    return {name_of(story): story.id for story in stories}


def events_of(stories):
    """As EVENTS has them. Every story must agree with its counterparts."""
    by_id = {story.id: story for story in stories}
    for story in stories:
        for other in story.counterparts:
            assert {other, *by_id[other].counterparts} == {story.id, *story.counterparts}
    events = {frozenset([each.id, *each.counterparts]) for each in stories if each.counterparts}
    return sorted(sorted(name_of(by_id[id_]) for id_ in event) for event in events)


class SmallEncoder:
    """Gives a text the meanings that it has a word for, and some noise of its own."""

    def __init__(self, without=(), noise=0.03):
        self.meanings = [words for name, words in MEANINGS.items() if name not in without]
        self.noise = noise
        self.texts = []

    def encode(self, texts):
        self.texts += texts
        return [self.vector_of(text).tolist() for text in texts]

    def vector_of(self, text):
        seed = zlib.crc32(f"{len(self.meanings)} {TRANSLATIONS.get(text, text)}".encode())
        vector = np.random.default_rng(seed).normal(0, self.noise, WIDTH)
        for place, words in enumerate(self.meanings):
            vector[place] += any(word in text.lower() for word in words)
        return vector


class Endpoint(Website):
    """Answers as OpenAI's does, but last text first. `answers` are given before that, in turn."""

    def __init__(self):
        super().__init__(handler=_EmbeddingsHandler)
        self.encoder = SmallEncoder()
        self.answers = []  # (status, headers, body), or None to hang up
        self.refusal = None  # such an answer, to every request
        self.most_texts = 2048
        self.longest_text = 8000

    def answer_to(self, path, request):
        if self.answers:
            return self.answers.pop(0)
        if self.refusal:
            return self.refusal
        if path.partition("?")[0] != "/v1/embeddings":
            return 404, {}, "404 page not found"
        if not 0 < len(request["input"]) <= self.most_texts or "" in request["input"]:
            return 413, {}, {"error": "batch size error"}
        if max(map(len, request["input"])) > self.longest_text:
            return 400, {}, {"error": {"message": "the input is too long"}}
        vectors = list(enumerate(self.encoder.encode(request["input"])))
        data = [{"object": "embedding", "index": n, "embedding": each} for n, each in vectors]
        return 200, {}, {"object": "list", "model": request["model"], "data": data[::-1]}


class _EmbeddingsHandler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.sent = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(self)
        if not (answer := self.server.answer_to(self.path, self.sent)):
            return
        status, headers, body = answer
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass

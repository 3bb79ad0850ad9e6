"""The newsroom of format 1, on each database, with what a guessed time had done to it."""

import json
import signal
import sys
from pathlib import Path

import pytest
import sqlalchemy as sa
from launching import Forked
from samples import DAY, NOON, Clock, about, five_articles, invented

from storyfold import Newsroom
from storyfold.newsroom import InternalNewsroom, StoryFilter
from storyfold.newsroom.storage import schema as tables

FOLDER = Path(__file__).with_name("format_1")
STORIES = json.loads((FOLDER / "expected.json").read_text("utf-8"))["stories"]
LATER = NOON + 400 * DAY
CLOCKS_GUESS = LATER.timestamp() + 0.123456


def add_as_format_1_did(database, number, time, cells):
    with database.writing() as connection:
        connection.execute(
            sa.text(
                "INSERT INTO storyfold_articles (id, name, title, outlet, url, time, digest, waiting) "
                "VALUES (:id, :name, :title, '', '', :time, '', 1)"
            ),
            {"id": number, "name": f"n{number}", "title": about(number)["title"], "time": time},
        )
        connection.execute(
            sa.text("INSERT INTO storyfold_texts VALUES (:id, :cells, '')"),
            {"id": number, "cells": cells and json.dumps([cells, None])},
        )
        connection.execute(
            sa.text("UPDATE storyfold_newsroom SET latest = :time WHERE latest < :time"),
            {"time": time},
        )


def check_stories(room):
    found = [(s.id, s.title, [m.id for m in s.members], s.heat) for s in room.stories()]
    assert found == [(*story[:3], pytest.approx(story[3])) for story in STORIES]


def test_it_opens_whole_even_after_a_migration_was_cut_short(old, sql_url):
    for _ in range(2):
        with Newsroom(sql_url, clock=Clock(NOON + DAY)) as room:
            check_stories(room)
        with old.writing() as connection:
            connection.exec_driver_sql("UPDATE storyfold_newsroom_version SET version_num = '1'")


KILLED_AT = """
import os, signal, sys, sqlalchemy as sa, storyfold

@sa.event.listens_for(sa.Engine, "after_cursor_execute")
def kill(connection, cursor, statement, *_):
    if sys.argv[2] in statement:
        os.kill(os.getpid(), signal.SIGKILL)

storyfold.Newsroom(sys.argv[1]).add([{"id": "late", "title": "Late", "published": "2026-03-02"}])
"""
STEPS = [
    "ADD COLUMN removed",
    "CREATE TABLE storyfold_lists",
    "DROP INDEX",
    "INSERT INTO storyfold_lists",
    "CREATE TABLE storyfold_told",
    "INSERT INTO storyfold_search",
    "INSERT INTO storyfold_terms",
]


def test_it_survives_a_kill_at_each_step_and_then_does_all_that_a_new_one_does(old, sql_url):
    with old.writing() as connection:
        connection.exec_driver_sql(
            "INSERT INTO storyfold_credits SELECT id, (SELECT id FROM storyfold_feeds), 'Invented' "
            "FROM storyfold_articles WHERE name = 'invented-18'"
        )
    for step in STEPS:
        code = Forked([sys.executable, "-c", KILLED_AT, sql_url, step]).wait()
        assert code == -signal.SIGKILL, step
    with InternalNewsroom(sql_url, clock=Clock(NOON + DAY)) as room:
        room.delete("late")
        check_stories(room)
        assert all(story in [s.id for s in room.search(title)] for story, title, *_ in STORIES)
        (story,) = room.stories(section="Invented")
        assert [feed.articles for feed in room.feeds()] == [1]
        assert room.edits() == []
        room.merge(story.id, into=next(each[0] for each in STORIES if each[0] != story.id))
        room.undo()
        members = {each.id: [member.id for member in each.members] for each in room.stories()}
        assert members == {each[0]: each[2] for each in STORIES}
        room.add([about(n, published=NOON) for n in range(50)])  # so that the index is asked
        assert room.add([{**invented()[17], "id": "reprint"}]).story_ids == [story.id]


def test_guesses_are_told_from_dates_and_delete_nothing_afterwards(old, sql_url):
    stored = {
        9001: (CLOCKS_GUESS, {"title": "A row of 2027"}),
        9002: (CLOCKS_GUESS, None),
        9003: (NOON.timestamp(), {"title": "Among dated rows"}),
        9004: (NOON.timestamp() - 0.876544, {"date": "2026-03-02T11:59:59.123456Z"}),
        9005: (NOON.timestamp(), None),
    }
    for number, (time, cells) in stored.items():
        add_as_format_1_did(old, number, time, cells)
    with Newsroom(sql_url, clock=Clock(LATER + DAY), retention=30 * DAY) as room:
        assert room.stories()[0].heat == pytest.approx(STORIES[0][3])
        room.add([about("undated")])
        assert {story[0] for story in STORIES} < {story.id for story in room.stories()}
        heats = {story.id: story.heat for story in room.stories()}
        assert heats[STORIES[0][0]] == pytest.approx(STORIES[0][3])
    with old.reading() as connection:
        rows = connection.execute(tables.articles.select().where(tables.articles.c.id > 9000)).all()
    assert {row.id for row in rows if row.guessed_at} == {9001, 9002, 9003}
    assert {row.id for row in rows if row.is_plain} == {9002, 9005}


def test_stored_articles_get_their_languages_and_cards_their_first_outlet(old, sql_url):
    french = five_articles()["fr"][4]
    with old.writing() as connection:
        article = "(SELECT id FROM storyfold_articles WHERE name = 'invented-17')"
        connection.execute(
            sa.text(f"UPDATE storyfold_texts SET body = :body WHERE article_id = {article}"), french
        )
        connection.execute(
            sa.text("UPDATE storyfold_articles SET title = :title WHERE name = 'invented-17'"),
            french,
        )
    with Newsroom(sql_url, clock=Clock(NOON + DAY)) as room:
        check_stories(room)
        (story,) = room.stories(language="fr")
        assert [(m.id, m.language) for m in story.members] == [("invented-17", "fr")]
        assert {m.language for s in room.stories() for m in s.members} == {"en", "fr", "ko", "zh"}
        (card,) = room._lists.cards("size", StoryFilter(language="en"), 1, 0, NOON + DAY)
        assert (card.first_outlet, card.reprints) == (card.outlets[0], 1)

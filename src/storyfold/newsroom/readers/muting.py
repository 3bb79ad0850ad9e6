"""A reader's mutes: storing them, and what they leave of a story's card."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

from storyfold.db.storable import storable
from storyfold.errors import InputError
from storyfold.model import Member
from storyfold.newsroom.ranking.places import event_ids
from storyfold.newsroom.records import Mute
from storyfold.newsroom.storage.articles.arrivals import ArrivedArticle
from storyfold.newsroom.storage.database import LockedTransaction, Transaction
from storyfold.newsroom.storage.stories.stories import story_id_of
from storyfold.newsroom.storage.storylines.storylines import storyline_id_of
from storyfold.newsroom.storylines.reading import present_ids
from storyfold.stories.summary.cards import Card, Headline
from storyfold.text.languages.spelling import respelled
from storyfold.text.unicode import normalize, single_spaced

MOST_MUTES = 500  # of one reader
LONGEST_MUTE = 100  # characters; a longer name of an outlet is known by its start
_BY_ID = ("story", "storyline")  # kinds of mute

# Digits, and the scripts whose words stand free. In others, particles and prefixes cling to a word.
_FREE_LETTER = "[0-9a-z\u00df-\u00f6\u00f8-\u052f\u1e00-\u1fff]"
_HAN = re.compile("[\u3400-\u9fff]+")


class Mutes:
    """All of one reader's. Case, width and Chinese script do not matter, but accents do."""

    def __init__(self, listed: Sequence[Mute] = (), ids: Collection[str] = ()) -> None:
        """`ids` has those that the muted stories and storylines go by today."""
        self.listed = listed
        self.has_storylines = any(each.kind == "storyline" for each in listed)
        self._ids = ids
        self._outlets = {_outlet_key(each.value) for each in listed if each.kind == "outlet"}
        self._words = [_folded(each.value) for each in listed if each.kind == "word"]

    def has_story(self, story: str) -> bool:
        return story in self._ids

    def has_storyline(self, storyline: str) -> bool:
        return storyline in self._ids

    def has_outlet(self, outlet: str) -> bool:
        return bool(self._outlets) and _outlet_key(outlet) in self._outlets

    def has_all_outlets(self, card: Card) -> bool:
        return bool(card.outlets) and all(map(self.has_outlet, card.outlets))

    def has_word_of(self, text: str) -> bool:
        if not self._words:
            return False
        folded = _folded(text)
        return any(word in folded and _is_word_in(word, folded) for word in self._words)

    def unmuted_among(self, articles: list[ArrivedArticle]) -> list[ArrivedArticle]:
        """By their outlets, which take time to work out."""
        if not self._outlets:
            return articles
        return [each for each in articles if not self.has_outlet(each.outlet)]

    def applied_to(self, card: Card) -> Card | None:
        """None if it or a counterpart is muted. One that other outlets have too is shown by their headlines.

        A card does not tell its storyline, so the caller asks `has_storyline` about that.
        """
        if not self.listed:
            return card
        if any(map(self.has_story, event_ids(card))) or self.has_all_outlets(card):
            return None
        others = [
            each
            for each in card.others
            if not self.has_outlet(each.outlet) and not self.has_word_of(each.title)
        ]
        shown = self.without_muted_lead(replace(card, others=others))
        texts = (card.title, shown.snippet, *card.keywords)
        return None if self.has_word_of("\0".join(texts)) else shown

    def without_muted_lead(self, card: Card, members: Sequence[Member] = ()) -> Card:
        """With another outlet's headline in place of a muted outlet's.

        A card lacks the outlets that only reprinted its headline. Without `members`, such a story's
        lead stays as it is.
        """
        if not self.has_outlet(card.lead.outlet):
            return card
        others = [each for each in card.others if not self.has_outlet(each.outlet)]
        reprints = (
            Headline(each.id, each.outlet, card.lead.title, each.url)
            for each in members
            if not self.has_outlet(each.outlet)
        )
        lead = next(chain(others, reprints), card.lead)
        is_retitled = card.title != card.lead.title
        title = card.title if is_retitled else lead.title
        return replace(card, title=title, lead=lead, others=others[1:], snippet="")


def mutes_of(db: Transaction, reader: str) -> Mutes:
    """A story's or a storyline's mute follows it through merges, and ends when it is deleted."""
    stored = db.mutes.of_reader(reader)
    present = _present_ids(db, stored)
    listed = [each for each in stored if each.kind not in _BY_ID or each.value in present]
    return Mutes(listed, set(present.values()))


def mute(db: LockedTransaction, reader: str, wanted: Mute, now: float) -> Mute:
    """Gives it as it is stored. Raises InputError if the reader has too many."""
    value = _as_stored(wanted.value)
    if wanted.kind == "story":
        value = story_id_of(db.stories.get(value).number)
    if wanted.kind == "storyline":
        value = storyline_id_of(db.storylines.get(value).number)
    if not _folded(value):
        raise InputError("There is nothing to mute. Give a word, or an outlet's name.")
    unmute(db, reader, Mute(wanted.kind, value))
    standing = set(mutes_of(db, reader).listed)
    for ended in set(db.mutes.of_reader(reader)) - standing:
        db.mutes.remove(reader, ended)
    if len(standing) >= MOST_MUTES:
        raise InputError(f"A reader may mute {MOST_MUTES} things. Unmute some first.")
    db.mutes.put(reader, Mute(wanted.kind, value), now)
    return Mute(wanted.kind, value)


def unmute(db: LockedTransaction, reader: str, wanted: Mute) -> None:
    """In any spelling, and with the stories or storylines that have been merged into it."""
    stored = [each for each in db.mutes.of_reader(reader) if each.kind == wanted.kind]
    present = _present_ids(db, [*stored, wanted])

    def meaning(value: str) -> str:
        if wanted.kind == "outlet":
            return _outlet_key(value)
        return present.get(value) or _folded(_as_stored(value))

    for each in stored:
        if meaning(each.value) == meaning(wanted.value):
            db.mutes.remove(reader, each)


def _present_ids(db: Transaction, mutes: Sequence[Mute]) -> dict[str, str]:
    stories = db.stories.present_ids(each.value for each in mutes if each.kind == "story")
    return stories | present_ids(db, (each.value for each in mutes if each.kind == "storyline"))


def _as_stored(value: str) -> str:
    return single_spaced(storable(value))[:LONGEST_MUTE].strip()


def _folded(text: str) -> str:
    in_one_script = _HAN.sub(lambda run: respelled(run[0]), normalize("NFKC", text))
    return single_spaced(in_one_script.replace("İ", "i").casefold().replace("’", "'"))


def _outlet_key(name: str) -> str:
    """The same for "BBC" and "BBC.com"."""
    return _folded(_as_stored(name)).removesuffix(".com")


def _is_word_in(word: str, text: str) -> bool:
    """So "cat" is in "cat's", but not in "category"; and "금리" is in "기준금리를" too."""
    start = f"(?<!{_FREE_LETTER})" if re.match(_FREE_LETTER, word[0]) else ""
    end = f"(?!{_FREE_LETTER})" if re.match(_FREE_LETTER, word[-1]) else ""
    return re.search(start + re.escape(word) + end, text) is not None

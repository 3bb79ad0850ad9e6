"""Write text/languages/korean_endings.txt: what a word's last syllables say about it.

    python tools/make_korean_endings.py ko-2016.jsonl.gz ko-dense.jsonl.gz

Kiwi, a morphological analyser too large to ship, reads the titles and leads. An ending is listed if
it tells more than the shorter endings within it do.
"""

import gzip
import json
import re
import sys
from collections import Counter, defaultdict

from kiwipiepy import Kiwi

from storyfold.text.languages.korean import LONGEST_ENDING, NO_NOUN, PATH, START

HEADER = """\
# Written by tools/make_korean_endings.py. Each line is the number of syllables of particle that its
# endings hold, or - for endings of verbs and adverbs. The longest ending decides; ^ starts a word.
"""
WORD = re.compile(r"(?<![\w])[가-힣]{2,}")
LEAD = 120  # characters
LEAST_WORDS = 3  # that an ending must mend to be listed
LEAST_USES = 4  # of a whole word, for it to be listed
BARE = 0.2  # an ending may cut or drop only if at most this share of its words are bare nouns
NOUN_TAGS = ("NNG", "NNP", "NNB", "XSN", "XR", "NR")
ENDINGS_ON_A_LINE = 16


def kinds_in(text, tokens):
    """Each word with its kind: its number of syllables of particle, or NO_NOUN."""
    for found in WORD.finditer(text):
        own = [token for token in tokens if found.start() <= token.start < found.end()]
        if not own:
            continue
        stem = found.end()
        while own and (own[-1].tag.startswith("J") or own[-1].form == "들"):
            stem = own.pop().start
        is_noun = own and own[-1].tag in NOUN_TAGS
        yield found[0], found.end() - stem if is_noun else NO_NOUN


def endings_of(uses):
    """The endings worth listing, each with its kind, given how often each word is of each kind."""
    kinds = {word: counts.most_common(1)[0][0] for word, counts in uses.items()}
    decided = dict.fromkeys(kinds, 0)  # what the endings so far make of each word
    endings = {}
    for length in range(1, LONGEST_ENDING + 1):
        families = defaultdict(list)
        for word in kinds:
            if len(word) + 1 >= length:
                families[(START + word)[-length:]].append(word)
        for ending, words in families.items():
            counts = Counter(kinds[word] for word in words)
            before = decided[words[0]]
            kind, count = counts.most_common(1)[0]
            if ending.startswith(START):
                is_borne_out = uses[words[0]][kind] >= LEAST_USES
            else:
                is_sure = kind == 0 or counts[0] <= BARE * len(words)
                is_borne_out = is_sure and count - counts[before] >= LEAST_WORDS
            if kind != before and is_borne_out:
                endings[ending] = kind
                decided.update(dict.fromkeys(words, kind))
    return endings


def texts_in(paths):
    """The distinct titles and leads of the articles in some gzipped JSON Lines files."""
    texts = []
    for path in paths:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                lead = (row.get("body") or "")[:LEAD]
                whole_words = lead.rpartition(" ")[0]
                texts += [row["title"], whole_words]
    return list(dict.fromkeys(filter(None, texts)))


def uses_in(texts):
    """For each word, how often it is of each kind."""
    uses = defaultdict(Counter)
    for text, tokens in zip(texts, Kiwi().tokenize(texts), strict=True):
        for word, kind in kinds_in(text, tokens):
            uses[word][kind] += 1
    return uses


def lines_of(endings):
    by_kind = defaultdict(list)
    for ending, kind in sorted(endings.items()):
        by_kind["-" if kind == NO_NOUN else str(kind)].append(ending)
    for kind, listed in sorted(by_kind.items()):
        for at in range(0, len(listed), ENDINGS_ON_A_LINE):
            yield f"{kind} {' '.join(listed[at : at + ENDINGS_ON_A_LINE])}\n"


if __name__ == "__main__":
    endings = endings_of(uses_in(texts_in(sys.argv[1:])))
    PATH.write_text(HEADER + "".join(lines_of(endings)), encoding="utf-8")

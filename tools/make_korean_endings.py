"""Write text/korean_endings.txt: what a word's last syllables say about it.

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
LEAST_WORDS, LEAST_USES = 3, 4  # an ending must mend so many words, or a whole word so many uses
BARE = 0.2  # an ending may cut or drop only if at most this share of its words are bare nouns


def kinds_in(text, tokens):
    """Each word with its number of syllables of particle, or NO_NOUN."""
    for found in WORD.finditer(text):
        own = [token for token in tokens if found.start() <= token.start < found.end()]
        if not own:
            continue
        stem = found.end()
        while own and (own[-1].tag.startswith("J") or own[-1].form == "들"):
            stem = own.pop().start
        is_noun = own and own[-1].tag in ("NNG", "NNP", "NNB", "XSN", "XR", "NR")
        yield found[0], found.end() - stem if is_noun else NO_NOUN


def endings_of(uses):
    kinds = {word: counts.most_common(1)[0][0] for word, counts in uses.items()}
    decided, endings = dict.fromkeys(kinds, 0), {}
    for length in range(1, LONGEST_ENDING + 1):
        families = defaultdict(list)
        for word in kinds:
            if len(word) + 1 >= length:
                families[(START + word)[-length:]].append(word)
        for ending, words in families.items():
            counts, before = Counter(kinds[word] for word in words), decided[words[0]]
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


if __name__ == "__main__":
    texts = []
    for path in sys.argv[1:]:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                texts += [row["title"], (row.get("body") or "")[:LEAD].rpartition(" ")[0]]
    texts = list(dict.fromkeys(filter(None, texts)))
    uses = defaultdict(Counter)
    for text, tokens in zip(texts, Kiwi().tokenize(texts), strict=True):
        for word, kind in kinds_in(text, tokens):
            uses[word][kind] += 1
    by_kind = defaultdict(list)
    for ending, kind in sorted(endings_of(uses).items()):
        by_kind["-" if kind == NO_NOUN else str(kind)].append(ending)
    written = (
        f"{kind} {' '.join(endings[at : at + 16])}\n"
        for kind, endings in sorted(by_kind.items())
        for at in range(0, len(endings), 16)
    )
    PATH.write_text(HEADER + "".join(written), encoding="utf-8")

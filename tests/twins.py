"""Plain Python twins of the fingerprint kernels."""

import re
import unicodedata

MASK = 2**64 - 1
GOLDEN = 0x9E3779B97F4A7C15
UNSPACED = "\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3"
PATTERNS = {"word": r"[^\W_]+", "char": r"[^\W_]", "auto": rf"[{UNSPACED}]|[^\W_{UNSPACED}]+"}


def mix(x):
    """SplitMix64's finaliser."""
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 & MASK
    x = (x ^ x >> 27) * 0x94D049BB133111EB & MASK
    return x ^ x >> 31


def token_hash(token):
    """The hash of one of a caller's own tokens."""
    state = 0xCBF29CE484222325
    for char in token:
        state = (state ^ ord(char)) * GOLDEN & MASK
    return mix(state)


def shingles(text, unit="auto", size=3):
    """The set of a text's shingles, as tuples of tokens."""
    text = unicodedata.normalize("NFKC", text).lower()
    tokens = re.findall(PATTERNS[unit], text) or re.findall(r"\S", text)
    return {tuple(tokens[at : at + size]) for at in range(max(len(tokens) - size, 0) + 1)} - {()}


def jaccard(a, b):
    """The similarity of two sets; 0 if either is empty."""
    return len(a & b) / len(a | b) if a and b else 0.0


def signature(tokens, slots):
    """The MinHash signature of a caller's own tokens."""
    least = {}
    for turn in range(2 * slots):
        for shingle in map(token_hash, tokens):
            hashed = mix(shingle + turn * GOLDEN & MASK) if turn else shingle
            slot = (hashed >> 32) * slots >> 32 if turn < slots else turn - slots
            least[slot] = min(least.get(slot, (turn + 1,)), (turn, hashed & 0xFFFFFFFF))
    return [least[slot][1] for slot in range(slots)]


def simhash(weights):
    """The fingerprint of a {token: weight} mapping."""
    hashes = {token_hash(token): weight for token, weight in weights.items()}
    sums = [sum(w if h >> bit & 1 else -w for h, w in hashes.items()) for bit in range(64)]
    return sum(1 << bit for bit in range(64) if sums[bit] > 0)


def originals(items, matches):
    """By brute force: each item's earliest matching original."""
    found = []
    for at, item in enumerate(items):
        earlier = (o for o in range(at) if found[o] == o and matches(items[o], item))
        found.append(next(earlier, at))
    return found

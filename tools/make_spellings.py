"""Write text/languages/spellings.txt: the characters that are other ways of spelling another, or nothing.

Needs the package opencc.
"""

import unicodedata

import opencc

from storyfold.text.languages.spelling import PATH

HEADER = """\
# Written by tools/make_spellings.py. Each line is a spelling, a tab, and the characters that fold to it.
# The Chinese pairs are from OpenCC, by Carbo Kuo and contributors, under the Apache License 2.0.
"""
# Letters that Unicode does not take apart.
LETTERS = {
    "i": "ıİ",
    "d": "đð",
    "D": "ĐÐ",
    "l": "ł",
    "L": "Ł",
    "o": "ø",
    "O": "Ø",
    "h": "ħ",
    "H": "Ħ",
    "'": "\u02bc",  # an apostrophe that Unicode calls a letter
    "ss": "ßẞ",
    "ae": "æÆ",
    "oe": "œŒ",
    "\u0627": "\u0622\u0623\u0625\u0671",  # alef, with or without hamza
    "\u064a": "\u0649\u0626\u06cc",  # yeh, with or without dots
    "\u0648": "\u0624",  # waw
    "\u0647": "\u0629\u06c0",  # heh, and teh marbuta
    "\u0643": "\u06a9",  # kaf, as in Persian
    "\u0902": "\u0901",  # Devanagari's two signs for a nasal vowel
}
DROPPED = [
    range(0x0300, 0x0370),  # accents
    [code for code in range(0x0591, 0x05C8) if unicodedata.combining(chr(code))],  # Hebrew points
    [*range(0x0610, 0x061B), *range(0x064B, 0x0660), 0x0670],  # Arabic vowel marks
    [0x0640],  # the stroke that stretches an Arabic word
    [0x093C],  # the Devanagari dot for borrowed sounds
]
ACCENTED = [range(0x00C0, 0x0530), range(0x1E00, 0x2000)]  # Latin, Greek and Cyrillic
DIGITS = [0x0660, 0x06F0, 0x0966, 0x09E6, 0x0E50]  # where each script's zero is
HAN = [range(0x3400, 0xA000), range(0x20000, 0x2FA20)]


def characters_in(ranges):
    return [chr(code) for codes in ranges for code in codes]


def without_accents():
    found = {}
    for char in characters_in(ACCENTED):
        bare = unicodedata.normalize("NFD", char)[0]
        if char.isalpha() and bare != char:
            found[char] = bare
    return found


def simplified_han():
    # Taiwan's variants first, since they include the plain traditional forms.
    converters = [opencc.OpenCC(name) for name in ("tw2s", "hk2s")]
    found = {}
    for char in characters_in(HAN):
        conversions = (converter.convert(char) for converter in converters)
        simple = next((each for each in conversions if each != char), char)
        if simple != char and len(simple) == 1:
            found[char] = simple
    return found


def spellings():
    """For each character that folds, what it folds to."""
    found = dict.fromkeys(characters_in(DROPPED), "")
    found |= without_accents()
    found |= {chr(zero + digit): str(digit) for zero in DIGITS for digit in range(10)}
    for spelling, chars in LETTERS.items():
        found |= dict.fromkeys(chars, spelling)
    found |= simplified_han()
    # Fold to the end of any chain, so that folding twice changes nothing.
    for _ in range(3):
        found = {char: found.get(spelling, spelling) for char, spelling in found.items()}
    return {char: spelling for char, spelling in found.items() if char != spelling}


if __name__ == "__main__":
    lines = {}
    for char, spelling in sorted(spellings().items()):
        lines[spelling] = lines.get(spelling, "") + char
    text = "".join(f"{spelling}\t{chars}\n" for spelling, chars in sorted(lines.items()))
    PATH.write_text(HEADER + text, encoding="utf-8")

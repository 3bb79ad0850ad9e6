"""The marks that part a title from a label, a slogan or its site's name.

The patterns for titles, the furniture that is learnt from repetition and the exclusive tag all take
their marks from here, and each adds the few that only it needs.
"""

DASHES = "-–—"
BULLETS = "·•/"  # like a dash, these need spaces around them
BARS = "|｜丨"
COLONS = ":："

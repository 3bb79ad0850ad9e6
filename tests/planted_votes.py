"""A log of votes in which the right weights are known."""

import random
from datetime import timedelta

from samples import HOUR, NOON

from storyfold import Vote


def planted_log(hours=240):
    """Next hour's clicks follow this hour's: a save foretells five times what a click does, and a list nothing."""
    chance, votes, rates = random.Random(1), [], {}
    for hour in range(hours):
        coming = {}
        for item in map(str, range(40)):
            counts = {
                "click": round(rates.get(item, 0) + chance.expovariate(0.05)),
                "collect": int(chance.expovariate(0.4)),
                "list": int(chance.expovariate(0.08)),
            }
            coming[item] = 0.5 * (counts["click"] + 5 * counts["collect"])
            at = NOON + hour * HOUR + timedelta(minutes=30)
            votes += [
                Vote(item=item, action=action, at=at, count=n) for action, n in counts.items() if n
            ]
        rates = coming
    return votes

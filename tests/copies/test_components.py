import numpy as np

from storyfold.copies.components import components


def test_components_against_brute_force():
    pairs = np.random.default_rng(1).integers(0, 300, (200, 2))
    least = {value: value for value in pairs.ravel().tolist()}
    for one, other in pairs.tolist() * 200:
        least[one] = least[other] = min(least[one], least[other])
    assert dict(zip(*(each.tolist() for each in components(*pairs.T)), strict=True)) == least

"""Dates as people, feeds and spreadsheets write them."""

from storyfold.dates.days import ORDERS
from storyfold.dates.reading import Dialect, is_blank, parse, parse_column
from storyfold.dates.zones import zone_named

__all__ = ["ORDERS", "Dialect", "is_blank", "parse", "parse_column", "zone_named"]

"""The Atom and JSON feeds that the site offers."""

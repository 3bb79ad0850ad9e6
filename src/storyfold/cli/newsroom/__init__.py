"""The commands on a newsroom: its stories, edits, feeds, watches, briefings and server."""

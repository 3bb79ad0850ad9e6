"""The commands on files: group, dedupe, explain and evaluate."""

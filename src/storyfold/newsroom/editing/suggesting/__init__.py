"""The stories that an editor is offered, to merge a story with or to link it to."""

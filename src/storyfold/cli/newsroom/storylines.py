"""How `top --storylines` shows them."""

from collections.abc import Iterator, Sequence

from storyfold.cli import terminal
from storyfold.model import Story, Storyline

_MOST_STORIES = 5  # of each, in a table


def say_storylines_as_json(storylines: Sequence[Storyline], *, are_linked: bool) -> None:
    terminal.say_json([_document(each, are_linked) for each in storylines])


def show_latest_storylines(storylines: Sequence[Storyline]) -> None:
    if storylines:
        rows = [row for storyline in storylines for row in _rows(storyline)]
        terminal.show_table(["storyline", "story", "articles", "first", "title"], rows)
    else:
        terminal.note("No storylines.")


def _document(storyline: Storyline, are_linked: bool) -> dict[str, object]:
    from storyfold.batch.documents import story_documents

    return {
        "id": storyline.id,
        "title": storyline.title,
        "size": storyline.size,
        "first": storyline.first,
        "last": storyline.last,
        "stories": story_documents(storyline.stories, counterparts=are_linked),
    }


def _rows(storyline: Storyline) -> Iterator[Sequence[object]]:
    """Its own, and under that its latest stories'."""
    title = storyline.title
    if len(storyline.stories) > _MOST_STORIES:
        title += f" (the last {_MOST_STORIES} of {len(storyline.stories):,} stories)"
    yield storyline.id, "", storyline.size, _first_day(storyline), title
    for story in storyline.stories[-_MOST_STORIES:]:
        yield "", story.id, story.size, _first_day(story), f"  {story.title}"


def _first_day(of: Story | Storyline) -> object:
    return of.first.date() if of.first else ""

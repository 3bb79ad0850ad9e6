"""Articles keep their real language in the newsroom, and lists are filtered by it."""

from samples import five_articles

FIVE = five_articles()
ENGLISH = {"id": "en-0", "title": "Twin pandas were born at the zoo on Sunday night"}


def first_ids(stories):
    return {story.members[0].id for story in stories}


def test_a_language_filter_shows_that_language_alone(opened):
    opened().add([*FIVE["fr"], *FIVE["ru"], *FIVE["ja"], ENGLISH])
    room = opened()
    assert first_ids(room.stories(language="en")) == {"en-0"}
    assert first_ids(room.stories(language="FR")) == {"fr-0", "fr-2", "fr-4"}
    assert {story.language for story in room.stories(language="other")} == {"fr", "ru"}
    members = [member for story in room.stories() for member in story.members]
    assert [m.language for m in members] == [m.id.partition("-")[0] for m in members]


def test_an_outlets_language_is_known_again_after_a_restart(opened):
    opened().add([row | {"outlet": "Le Phare"} for row in FIVE["fr"]])
    room = opened()
    (story,) = room.add([{"title": "Marlow : le maire reste", "outlet": "Le Phare"}]).story_ids
    assert room.story(story).members[-1].language == "fr"


def test_an_edit_into_another_language_is_followed(room):
    room.add([ENGLISH])
    room.add([FIVE["de"][4] | {"id": "en-0"}])
    assert [story.language for story in room.stories()] == ["de"]

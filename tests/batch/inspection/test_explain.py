from itertools import combinations

from samples import INVENTED_STORIES, invented

from storyfold.batch.inspection.explain import explained
from storyfold.stories.settings import GroupingSettings
from storyfold.tables.articles import article_table_of
from storyfold.tables.columns.roles import TableOptions
from storyfold.tables.frames import table_of


def test_explain_never_joins_two_rows_without_a_score_that_reached_the_bar():
    articles = article_table_of(table_of(invented()), TableOptions()).articles
    for story in INVENTED_STORIES:
        for one, two in combinations(story, 2):
            found = dict(explained(articles, str(one), str(two), GroupingSettings()))
            deciding = found.get("  That merge's score", found["  Articles' score"])
            assert "copies" in found["One story"] or float(deciding[:4]) >= 1

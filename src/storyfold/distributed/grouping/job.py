"""`group` on a cluster: time is cut into slices, each is grouped, and neighbours are joined."""

from storyfold.distributed.grouping.joining import join_across_cut
from storyfold.distributed.grouping.learning import count_terms, learn_boilerplate, sum_term_counts
from storyfold.distributed.grouping.naming import name_stories, scatter_members
from storyfold.distributed.grouping.numbering import number_stories
from storyfold.distributed.grouping.placing import place_slice
from storyfold.distributed.grouping.slice_articles import scatter_articles
from storyfold.distributed.grouping.time_slices import RowsByHour, cut_into_slices
from storyfold.distributed.input.scanning import ScannedInput
from storyfold.distributed.tasks.cluster import Cluster
from storyfold.stories.settings import GroupingSettings


def find_stories(
    cluster: Cluster, scanned: ScannedInput[RowsByHour], settings: GroupingSettings
) -> int:
    """Run the stages from the scan to each row's output cells. Gives how many stories there are."""
    context = scanned.context
    slices = cut_into_slices(scanned.first_results, settings)
    cluster.run("Slicing", scatter_articles, scanned.partitions, context, slices)
    cluster.run("Cleaning", learn_boilerplate, slices.numbers, context)
    cluster.run("Weighing", count_terms, slices.numbers, context, slices)
    cluster.run_one("Weighing", sum_term_counts, context, slices)
    cluster.run("Grouping", place_slice, slices.numbers, context, slices)
    cluster.run("Joining", join_across_cut, slices.cut_numbers, context, slices)
    story_count = cluster.run_one("Numbering", number_stories, context, slices)
    cluster.run("Collecting", scatter_members, slices.numbers, context, slices)
    cluster.run("Naming", name_stories, context.shards, context, slices)
    return story_count

"""`dedupe` on a cluster, with exactly one machine's result.

Texts that share no key, directly or through others, cannot affect each other. So keys are shuffled
to find the components, and only the texts in those are shuffled, each component to one task.
"""

from storyfold.copies.dedupe.job import warn_of_bounds
from storyfold.copies.dedupe.method import DedupeMethod
from storyfold.distributed.copies.comparing import compare_texts, scatter_texts
from storyfold.distributed.copies.linking import assign_components, link_texts
from storyfold.distributed.input.scanning import ScannedInput
from storyfold.distributed.tasks.cluster import Cluster


def find_copies(
    cluster: Cluster, scanned: ScannedInput[None], method: DedupeMethod, keep: str
) -> None:
    """Run the stages from the keys that the scan has scattered to each copy's output cells."""
    context = scanned.context
    cluster.run("Matching", link_texts, context.shards, context)
    cluster.run_one("Connecting", assign_components, context)
    cluster.run("Collecting", scatter_texts, scanned.partitions, context)
    bounded_counts = cluster.run("Comparing", compare_texts, context.shards, context, method, keep)
    warn_of_bounds(sum(bounded_counts))

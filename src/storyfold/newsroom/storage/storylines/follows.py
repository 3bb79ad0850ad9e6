"""The storylines that readers follow."""

from storyfold.newsroom.storage.rows import Rows


class FollowRows(Rows):
    pass

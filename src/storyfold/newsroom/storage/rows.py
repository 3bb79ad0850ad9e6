"""What the nouns' classes have in common."""

import sqlalchemy as sa


class Rows:
    """The rows of one noun, within a transaction."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

"""The one error of fetching."""

from storyfold.errors import StoryfoldError


class FetchError(StoryfoldError):
    """A document could not be had. The message never holds its address, which may have a secret.

    Attributes:
        remedy: The end of the message, if more can be said than to check the address.
        status: That of the server's answer, or 0 if there was none.
        retry_after: The seconds for which the server has asked to be left alone, or 0.
    """

    def __init__(
        self, cause: str, remedy: str = "", *, status: int = 0, retry_after: float = 0
    ) -> None:
        super().__init__(f"{cause} {remedy}".strip())
        self.remedy = remedy
        self.status = status
        self.retry_after = retry_after

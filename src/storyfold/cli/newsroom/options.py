"""The options that say where a newsroom is, and its stored settings."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from storyfold.cli import options
from storyfold.cli.models import ModelOptions
from storyfold.errors import InputError

if TYPE_CHECKING:
    from storyfold.newsroom import InternalNewsroom


@dataclass(frozen=True)
class NewsroomAddress:
    """Where a newsroom is kept."""

    db: Annotated[
        str,
        Option(
            envvar="STORYFOLD_DB",
            metavar="URL",
            help="A SQLite file, or a mysql or postgresql URL.",
        ),
    ] = "sqlite:///storyfold.db"
    redis: Annotated[
        str | None,
        Option(
            envvar="STORYFOLD_REDIS",
            metavar="URL",
            help="Keep votes in Redis, with --db as their backup.",
        ),
    ] = None

    def open(self, *, create: bool = True, model: ModelOptions | None = None) -> "InternalNewsroom":
        from storyfold.db.engines import missing_file
        from storyfold.newsroom import InternalNewsroom

        if not create and (path := missing_file(self.db)):
            raise InputError(
                f"{path}: there is no such newsroom. Start one with `storyfold add` or `storyfold "
                "feeds add`, or give --db."
            )
        encoder = model.encoder() if model else None
        newsroom = InternalNewsroom(self.db, redis=self.redis, encoder=encoder)
        if model and model.is_dropped:
            newsroom.drop_model()
        return newsroom


@dataclass(frozen=True)
class StoredSettingOptions:
    """The settings that are stored with a newsroom."""

    tightness: Annotated[
        float | None,
        Option(
            help="Above 1 for narrower stories.",
            show_default="1",
            rich_help_panel="Stored settings",
        ),
    ] = None
    window: Annotated[
        Any,
        options.duration_option(
            "Articles this far apart count as half as similar.",
            options.DEFAULT_WINDOW,
            "Stored settings",
        ),
    ] = None
    retention: Annotated[
        Any,
        options.duration_option(
            "Delete stories this much older than the latest dated article; 0d keeps all.",
            "0d",
            "Stored settings",
        ),
    ] = None

"""Adding, changing and removing watches."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from storyfold import notifying
from storyfold.db.storable import storable
from storyfold.errors import NotFoundError
from storyfold.model import utc_time
from storyfold.newsroom.records import Watch, WatchAddress, WatchEdit
from storyfold.newsroom.storage.database import LockedTransaction, Storage, Transaction
from storyfold.newsroom.storage.watches.addresses import StoredAddress
from storyfold.newsroom.storage.watches.told import BriefingMark
from storyfold.newsroom.storage.watches.watches import AlertStart, StoredWatch
from storyfold.newsroom.watches import audiences
from storyfold.newsroom.watches.checking import MOST_ADDRESSES, WatchError, checked_watch_edit
from storyfold.text.unicode import normalize, single_spaced

MOST_WATCHES = 200
_WHAT_ALERTS = ("query", "alert_new", "alert_outlets")


class Watches:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def all(self) -> list[Watch]:
        with self._storage.reading() as db:
            return as_watches(db, db.watches.all())

    def get(self, name_or_id: str | int) -> Watch:
        with self._storage.reading() as db:
            return as_watches(db, [stored_watch(db, name_or_id)])[0]

    def add(self, edit: WatchEdit, *, may_exist: bool) -> Watch:
        """With `may_exist`, a watch of that name is changed."""
        whole = replace(edit, name=edit.name or "", query=edit.query or "")
        edit = checked_watch_edit(whole, self._storage.now())
        labels = _labels_of(edit)
        with self._storage.locked() as db:
            watches = db.watches.all()
            old = _named(watches, edit.name or "") if may_exist else None
            if not old and len(watches) >= MOST_WATCHES:
                message = f"A newsroom may have {MOST_WATCHES} watches. Remove one first."
                raise WatchError("full", message)
            return self._change(db, old or StoredWatch(0, "", ""), edit, labels)

    def edit(self, name_or_id: str | int, edit: WatchEdit) -> Watch:
        edit = checked_watch_edit(edit, self._storage.now())
        labels = _labels_of(edit)
        with self._storage.locked() as db:
            return self._change(db, stored_watch(db, name_or_id), edit, labels)

    def remove(self, name_or_id: str | int) -> None:
        with self._storage.locked() as db:
            watch = stored_watch(db, name_or_id)
            db.watches.delete(watch.id)
            db.told.forget(audiences.of_files(watch.id))
            _drop_addresses(db, watch.id, watch.address_ids)

    def _change(
        self, db: LockedTransaction, old: StoredWatch, edit: WatchEdit, labels: Mapping[str, str]
    ) -> Watch:
        namesake = _named(db.watches.all(), edit.name or "")
        if namesake and namesake.id != old.id:
            message = f"There already is a watch {namesake.name!r}. Choose another name."
            raise WatchError("taken", message)
        ids = _address_ids(db, old, edit, labels)
        new = db.watches.put(_with_starts(db, old, _edited(old, edit, ids)))
        dropped = [address for address in old.address_ids if address not in ids]
        for address in set(ids) - set(old.address_ids):
            db.alerts.pass_on(new.id, dropped, address)  # as when a password is put right
        if new.daily:
            _start_dailies(db, old, new, dropped, self._storage.now())
        _drop_addresses(db, new.id, dropped)
        return as_watches(db, [new])[0]


def stored_watch(db: Transaction, name_or_id: str | int) -> StoredWatch:
    """Raises NotFoundError."""
    watches = db.watches.all()
    if isinstance(name_or_id, str):
        found = _named(watches, name_or_id)
    else:
        found = next((watch for watch in watches if watch.id == name_or_id), None)
    if not found:
        raise NotFoundError(
            f"There is no watch {name_or_id!r:.60}. `storyfold watch list` shows those there are."
        )
    return found


def _named(watches: Iterable[StoredWatch], name: str) -> StoredWatch | None:
    def key(text: str) -> str:
        return single_spaced(normalize("NFKC", storable(text))).casefold()

    return next((watch for watch in watches if key(watch.name) == key(name)), None)


def _labels_of(edit: WatchEdit) -> dict[str, str]:
    """By address. That is too slow to do under the lock."""
    return {url: notifying.shown_address(url) for url in edit.notify or ()}


def _address_ids(
    db: LockedTransaction, old: StoredWatch, edit: WatchEdit, labels: Mapping[str, str]
) -> list[int]:
    if edit.keep_addresses is not None:
        kept = [each for each in old.address_ids if each in edit.keep_addresses]
    else:
        kept = old.address_ids if edit.notify is None else []
    added = [db.addresses.id_of(url, label) for url, label in labels.items()]
    ids = list(dict.fromkeys(kept + added))
    if len(ids) > MOST_ADDRESSES:
        raise WatchError("notify", f"A watch may have {MOST_ADDRESSES} addresses. Remove some.")
    return ids


def _edited(old: StoredWatch, edit: WatchEdit, address_ids: list[int]) -> StoredWatch:
    given = {
        name: value
        for name, value in vars(edit).items()
        if value is not None and name in StoredWatch._fields
    }
    new = old._replace(addresses=json.dumps(dict.fromkeys(address_ids, AlertStart(0, 0))), **given)
    has_occasion = new.alert_new or new.alert_outlets or new.daily
    if edit.notify and edit.alert_new is None and not has_occasion:
        return new._replace(alert_new=True)
    return new


def _with_starts(db: LockedTransaction, old: StoredWatch, new: StoredWatch) -> StoredWatch:
    """What has been looked at by now sets off no alert for a new address, query or occasion."""
    if not old.has_alerts:
        new = new._replace(checked_article=db.state.next_article - 1)
    is_same = all(getattr(new, name) == getattr(old, name) for name in _WHAT_ALERTS)
    kept = old.starts if is_same else {}
    present = AlertStart(new.checked_article, db.state.ticket)
    starts = {address: kept.get(address, present) for address in new.address_ids}
    return new._replace(addresses=json.dumps(starts))


def _start_dailies(
    db: LockedTransaction, old: StoredWatch, new: StoredWatch, dropped: Sequence[int], now: float
) -> None:
    """For the addresses that had none. One that replaces another goes on where that one was."""
    for address in new.address_ids:
        if old.daily and address in old.address_ids:
            continue
        audience = audiences.of_daily(new.id, address)
        if old.daily and dropped:
            db.told.pass_on(audiences.of_daily(new.id, dropped[0]), audience)
        else:
            earliest = now - audiences.LATEST_STRAGGLER
            db.told.put_mark(BriefingMark(audience, now, article_number=0, earliest=earliest))


def _drop_addresses(db: LockedTransaction, watch_id: int, ids: Iterable[int]) -> None:
    """From a watch that has been stored without them. A secret that none uses is not kept."""
    in_use = {address for watch in db.watches.all() for address in watch.address_ids}
    for address in ids:
        db.alerts.remove_of_watch(watch_id, address)
        db.told.forget(audiences.of_daily(watch_id, address))
        if address not in in_use:
            db.addresses.delete(address)
            for occasion in ("new", "spread"):
                db.told.forget(audiences.of_alerts(occasion, address))


def as_watches(db: Transaction, stored: Sequence[StoredWatch]) -> list[Watch]:
    addresses = db.addresses.all()
    waiting = db.alerts.counts()
    return [
        Watch(
            id=watch.id,
            name=watch.name,
            query=watch.query,
            alert_new=bool(watch.alert_new),
            alert_outlets=watch.alert_outlets,
            daily=watch.daily,
            timezone=watch.timezone,
            addresses=tuple(
                _as_address(addresses[id], waiting.get(id, 0)) for id in watch.address_ids
            ),
        )
        for watch in stored
    ]


def _as_address(address: StoredAddress, waiting: int) -> WatchAddress:
    return WatchAddress(
        id=address.id,
        label=address.label,
        waiting=waiting,
        failures=address.failures,
        error=address.error,
        sent=utc_time(address.sent_at) if address.sent_at else None,
        next_try=utc_time(address.next_try) if address.failures else None,
    )

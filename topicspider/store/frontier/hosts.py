"""What all workers know about each host: its next turn, its robots.txt and its troubles."""

from collections.abc import Callable, Iterable

from topicspider.store.db.database import Database, Values
from topicspider.wording.reasons import Reason, dump_reason, load_reason

LONGEST_WAIT = 120  # a host that asks for more is left for a later run
SILENCE_PENALTY = 10.0  # taken off a silent host's best priority, which puts it behind all others
_BEST = "(SELECT max(priority) FROM urls WHERE host_id = hosts.id AND state = 0)"
_REFRESH = f"UPDATE hosts SET best = {_BEST} - silent * {SILENCE_PENALTY}"
_NO_ANSWER = ("timed_out", "connection_refused", "cannot_connect", "unknown_host")


def is_unanswered(reason: Reason | None) -> bool:
    return reason is not None and reason.code in _NO_ANSWER


class Hosts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, origins: Iterable[str]) -> None:
        """Those that are new. Needs an exclusive transaction around it."""
        self._db.insert_from(
            "hosts",
            "(id, origin) SELECT new_id, origin FROM given"
            " WHERE NOT EXISTS (SELECT 1 FROM hosts WHERE origin = given.origin)",
            {"origin": "TEXT"},
            [[origin] for origin in dict.fromkeys(origins)],
        )

    def ids(self, origins: Iterable[str]) -> dict[str, int]:
        """The ids of `origins`, adding those that are new."""
        wanted = list(dict.fromkeys(origins))
        with self._db.transaction():
            self.add(wanted)
            return dict(self._db.rows("SELECT origin, id FROM hosts WHERE origin IN ?", [wanted]))

    def ids_where(self, is_wanted: Callable[[str], bool]) -> list[int]:
        return [host_id for host_id, origin in self._db.rows("SELECT id, origin FROM hosts") if is_wanted(origin)]

    def refresh_best(self, host_ids: Iterable[int]) -> None:
        """Must follow every change to a host's queued URLs."""
        if host_ids := list(host_ids):
            self._db.execute(f"{_REFRESH} WHERE id IN ?", [host_ids])

    def refresh_best_of(self, origins: Iterable[str]) -> None:
        if origins := list(origins):
            self._db.execute(f"{_REFRESH} WHERE origin IN ?", [origins])

    def note_leases(self, leased: str, values: Values) -> None:
        """For the URLs whose ids the query `leased` gives."""
        self._db.execute(
            f"{_REFRESH}, leased_at = ? WHERE id IN (SELECT host_id FROM urls WHERE id IN ({leased}))",
            [self._db.now(), *values],
        )

    def reorder(self, url_ids: list[int]) -> None:
        """Follows new priorities of these URLs. It waits for nobody, so it passes over the hosts that others hold."""
        self._db.execute(
            f"UPDATE hosts SET best = coalesce({_BEST} - silent * {SILENCE_PENALTY}, best) WHERE id IN"
            f" (SELECT id FROM hosts WHERE id IN (SELECT host_id FROM urls WHERE id IN ?){self._db.skip_locked})",
            [url_ids],
        )

    def best_link(self) -> float:
        """The priority of the best ranked link that heads a host's queue, whether or not that host is free."""
        best = "SELECT max(best) FROM hosts WHERE best IS NOT NULL AND parked IS NULL AND best <= 1"
        return self._db.value(best) or 0.0

    def take_turn(self, origin: str, delay: float) -> float:
        """Claims the host for one request and returns 0, or says how many seconds remain until it is free."""
        now = self._db.now()
        claim = "UPDATE hosts SET next_at = ? WHERE origin = ? AND next_at <= ?"
        if self._db.execute(claim, [now + delay, origin, now]).rowcount:
            return 0
        next_at = self._db.value("SELECT next_at FROM hosts WHERE origin = ?", [origin])
        if next_at is None:
            with self._db.transaction():
                self.add([origin])
            return self.take_turn(origin, delay)
        return max(next_at - now, 0.001)

    def rest(self, origin: str, seconds: float) -> None:
        until = self._db.now() + seconds
        self._db.execute("UPDATE hosts SET next_at = ? WHERE origin = ? AND next_at < ?", [until, origin, until])

    def count_failure(self, host_id: int) -> int:
        earlier = self._db.value("SELECT failures FROM hosts WHERE id = ?", [host_id])
        self._db.execute("UPDATE hosts SET failures = failures + 1 WHERE id = ?", [host_id])
        return earlier + 1

    def count_success(self, host_id: int) -> None:
        self._db.execute(
            f"UPDATE hosts SET failures = 0, silent = 0, best = {_BEST} WHERE id = ? AND failures + silent > 0",
            [host_id],
        )

    def note_silence(self, origin: str) -> None:
        """Puts the host at the back, in later runs too, until it answers."""
        self._db.execute(
            f"UPDATE hosts SET silent = 1, best = best - {SILENCE_PENALTY} WHERE origin = ? AND silent = 0", [origin]
        )

    def park(self, origin: str, reason: str) -> None:
        self._db.execute("UPDATE hosts SET parked = ? WHERE origin = ?", [dump_reason(reason), origin])

    def unpark_all(self) -> None:
        with self._db.transaction():  # or it could deadlock with a commit, which also changes many hosts
            self._db.execute(
                "UPDATE hosts SET parked = NULL, failures = 0"
                " WHERE (parked IS NOT NULL OR failures > 0) AND next_at < ?",
                [self._db.now() + LONGEST_WAIT],
            )

    def is_parked(self, origin: str) -> bool:
        return self._db.value("SELECT parked FROM hosts WHERE origin = ?", [origin]) is not None

    def parked(self) -> dict[str, Reason]:
        rows = self._db.rows("SELECT origin, parked FROM hosts WHERE parked IS NOT NULL ORDER BY id")
        return {origin: load_reason(parked) for origin, parked in rows}

    def robots(self, origin: str, since: float) -> str | None:
        """The host's robots.txt, if it was read after the time `since`."""
        return self._db.value("SELECT robots FROM hosts WHERE origin = ? AND robots_at > ?", [origin, since])

    def save_robots(self, origin: str, text: str) -> None:
        self._db.execute("UPDATE hosts SET robots = ?, robots_at = ? WHERE origin = ?", [text, self._db.now(), origin])

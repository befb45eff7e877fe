"""The crop rules of each site."""

from collections.abc import Sequence

from topicspider.analysis.body.cropping import Rule
from topicspider.analysis.urls import host_of
from topicspider.store.db.database import Database
from topicspider.store.state import State

NOTICE_SECONDS = 0.25  # within which a worker on a server notices the first rule
_NEXT_ID = "next_crop_rule"


class CropRules:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of(self, url: str) -> dict[int, Rule]:
        """The rules in force on a page, by id, oldest first."""
        return self._where("host = ? AND is_withdrawn = 0", [_site_of(url)])

    def has_any(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM crop_rules LIMIT 1"))

    def stages(self, url: str) -> list[list[Rule]]:
        """The sets of rules that a page may have been stored under, while a change is pending."""
        conditions = ("is_applied = 1 OR is_withdrawn = 1", "is_applied = 1", "1 = 1")
        return [list(self._where(f"host = ? AND ({one})", [_site_of(url)]).values()) for one in conditions]

    def add(self, url: str, rules: Sequence[Rule]) -> None:
        with self._db.transaction():
            self._db.execute_many(
                "INSERT INTO crop_rules (id, host, kind, pattern, keeps, sample) VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (number, _site_of(url), rule.kind, rule.pattern, int(rule.keeps), rule.sample)
                    for number, rule in enumerate(rules, self._next_id())
                ],
            )

    def withdraw(self, rule_id: int) -> bool:
        """False if no such rule is in force."""
        with self._db.transaction():
            if not self._where("id = ? AND is_withdrawn = 0", [rule_id]):
                return False
            State(self._db).put(_NEXT_ID, self._next_id())
            self._db.execute("UPDATE crop_rules SET is_withdrawn = 1, is_applied = 0 WHERE id = ?", [rule_id])
        return True

    def pending_site(self) -> str | None:
        """A site whose stored pages have yet to follow a change of its rules."""
        return self._db.value("SELECT host FROM crop_rules WHERE is_applied = 0 LIMIT 1")

    def pending(self, site: str, withdrawn: bool) -> dict[int, Rule]:
        return self._where("host = ? AND is_applied = 0 AND is_withdrawn = ?", [site, int(withdrawn)])

    def settle(self, added: list[int], withdrawn: list[int]) -> None:
        with self._db.transaction():
            self._db.execute("UPDATE crop_rules SET is_applied = 1 WHERE id IN ? AND is_withdrawn = 0", [added])
            self._db.execute("DELETE FROM crop_rules WHERE id IN ?", [withdrawn])

    def stored_pages(self, site: str) -> list[int]:
        hosts = [host for host, origin in self._db.rows("SELECT id, origin FROM hosts") if _site_of(origin) == site]
        return self._db.column(
            "SELECT url_id FROM contents JOIN urls ON id = url_id WHERE host_id IN ? ORDER BY 1", [hosts]
        )

    def in_flight(self, site: str) -> dict[int, int]:
        """The ids of the site's pages that a living worker has leased, by the lease's token."""
        select = "SELECT token, url_id, url FROM leases JOIN urls ON id = url_id WHERE expires_at > ?"
        rows = self._db.rows(select, [self._db.now()])
        return {token: url_id for token, url_id, url in rows if _site_of(url) == site}

    def rewritten_pages(self, url: str) -> list[int]:
        """Those of the address's site whose text a person has edited."""
        rows = self._db.rows("SELECT id, url FROM page_rewrites JOIN urls ON id = url_id ORDER BY id")
        return [url_id for url_id, address in rows if _site_of(address) == _site_of(url)]

    def _next_id(self) -> int:
        """Never that of a withdrawn rule, which a form that is still open may name."""
        return max(self._db.next_id("crop_rules"), State(self._db).get(_NEXT_ID, 0))

    def _where(self, condition: str, values: list[object]) -> dict[int, Rule]:
        select = f"SELECT id, kind, pattern, keeps, sample FROM crop_rules WHERE {condition} ORDER BY id"
        rows = self._db.rows(select, values)
        return {number: Rule(kind, pattern, bool(keeps), sample) for number, kind, pattern, keeps, sample in rows}


def _site_of(url: str) -> str:
    return host_of(url).removeprefix("www.") or "(saved pages)"

"""How many changes a daily budget of revisits catches, on a simulated web.

    python benchmarks/revisits.py [--seed N] [--sections]

Of 10,000 pages, 2% change daily, 8% about weekly, 20% about monthly and the rest never. They are mixed at random,
unless --sections puts pages of a kind into the same folders. There are no sitemaps.
"""

import argparse

import numpy as np

from topicspider.analysis.changes.rates import DAY
from topicspider.engine.revisits import choose
from topicspider.store.watching.visits import FADING, Candidate

PAGES, BUDGET, FIRST_DAY, LAST_DAY = 10_000, 1000, 60, 120


def simulate(policy: str, seed: int, in_sections: bool) -> tuple[float, float, int]:
    """The share of a full daily revisit's changes that is caught, the fetches a day, and the longest wait in days."""
    random = np.random.default_rng(seed)
    chances = np.repeat([1, 1 / 7, 1 / 30, 0], [200, 800, 2000, 7000])
    chances = chances if in_sections else random.permutation(chances)
    urls = [f"http://site{n // 100 % 10}.example/{n // 100}/{n}" for n in range(PAGES)]
    seen_at, changes, changed_time, quiet_time = np.zeros((4, PAGES))
    is_stale = np.zeros(PAGES, bool)
    caught = possible = fetches = longest = 0
    for day in range(1, LAST_DAY + 1):
        now, today = day * DAY, random.random(PAGES) < chances
        is_stale |= today
        if policy == "oldest first":
            chosen = np.argsort(seen_at, kind="stable")[:BUDGET]
        else:
            histories = np.stack([seen_at, changes, changed_time, quiet_time], axis=1).tolist()
            pages = [
                Candidate(n, urls[n], n // 100 % 10, False, False, False, "kept", *history, None, 0, None)
                for n, history in enumerate(histories)
            ]
            chosen = np.array(choose(pages, np.ones(PAGES, bool), now, BUDGET, policy == "revisit=auto"), int)
        found, waited = is_stale[chosen], now - seen_at[chosen]
        for sums, news in (changes, found), (changed_time, waited * found), (quiet_time, waited * ~found):
            sums[chosen] = sums[chosen] * FADING + news
        seen_at[chosen], is_stale[chosen] = now, False
        longest = max(longest, int((now - seen_at.min()) / DAY))
        if day >= FIRST_DAY:
            caught, possible, fetches = caught + found.sum(), possible + today.sum(), fetches + len(chosen)
    return caught / possible, fetches / (LAST_DAY - FIRST_DAY + 1), longest


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sections", action="store_true")
    options = parser.parse_args()
    for policy in ("oldest first", "revisit=0s", "revisit=auto"):
        share, fetches, longest = simulate(policy, options.seed, options.sections)
        print(f"{policy:14} {share:6.1%} caught, {fetches:5.0f} fetches a day, longest wait {longest} days")

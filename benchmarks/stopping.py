"""Where `max_pages=auto` ends a crawl for one chapter of a manual, on the disguised sites of harvest_manuals.py.

Usage: python -m benchmarks.stopping [DOCS]
"""

import sys
from pathlib import Path
from statistics import fmean

from benchmarks.harvest_manuals import manual_trials
from benchmarks.harvest_simulation import focused
from topicspider.analysis.priority.outlook import Outlook


def main(docs: Path) -> None:
    shares, in_time = [], []
    print(f"{'':36}{'size':>6}{'fetched':>9}{'allowed':>9}{'found':>7}")
    for trial in manual_trials(docs):
        allowed = 3 * len(trial.wanted) + 50
        order = focused(trial, allowed + 1, outlook=Outlook())
        shares.append(len(trial.wanted.intersection(order[:allowed])) / len(trial.wanted))
        in_time.append(len(order) <= allowed)
        print(f"{trial.name:36}{len(trial.wanted):6}{len(order):9}{allowed:9}{shares[-1]:7.2f}", flush=True)
    print(f"found {fmean(shares):.3f} of a chapter; {sum(in_time)} of {len(in_time)} crawls ended within the allowance")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "/usr/share/doc"))

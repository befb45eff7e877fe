"""Peak memory for the text and the Markdown of one huge table. Usage: python -m benchmarks.memory"""

import resource
import sys
import time

from topicspider import extract

ROWS, COLUMNS = 15_000, 10

if __name__ == "__main__":
    rows = ("".join(f"<td>{(row * 7 + column) % 100}</td>" for column in range(COLUMNS)) for row in range(ROWS))
    html = "<table>" + "".join(f"<tr>{row}</tr>" for row in rows)
    page = extract(html)
    lines = page.markdown.count("\n")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{len(html) / 1e6:.1f} MB of HTML, {lines:,} lines: {peak:.0f} MB at the peak, {time.process_time():.1f} s")

"""When to give up on a download: if it stalls or crawls, but not while it is arriving."""

import time

LEAST_BYTES_A_SECOND = 2000
MOST_TIMEOUTS = 20  # however steady it is, a download ends after so many times DOWNLOAD_TIMEOUT


class Deadline:
    def __init__(self, timeout: float) -> None:
        now = time.monotonic()
        self._timeout, self._at, self._latest = timeout, now + timeout, now + MOST_TIMEOUTS * timeout
        self._received = 0

    @property
    def seconds_left(self) -> float:
        return self._at - time.monotonic()

    def extend(self, received: int) -> bool:
        """Counts bytes that have come, and says whether they have earned the download more time."""
        self._received += received
        if self._received < LEAST_BYTES_A_SECOND * self._timeout:
            return False
        self._received, self._at = 0, min(time.monotonic() + self._timeout, self._latest)
        return True

"""Tunes the garbage collector for a process that reads pages."""

import gc


def collect_seldom() -> None:
    """A page makes thousands of objects that die with it, and hardly any cycles. Searching them costs a tenth."""
    gc.freeze()
    gc.set_threshold(30_000, 10, 10)

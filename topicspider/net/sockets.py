"""How many connections this process can have open."""

import contextlib
import functools

_FILES_WANTED = 8192
_FILES_ON_WINDOWS = 512  # what select() takes there
_OTHER_FILES = 64


@functools.cache
def most_connections() -> int:
    """For requests in flight. As many again may be kept idle, and as many may be looking up names.

    Raises the soft limit on open files, which is often 256 or 1,024, as far as the system lets any program do.
    """
    try:
        import resource
    except ImportError:
        return (_FILES_ON_WINDOWS - _OTHER_FILES) // 3
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files, ceiling = (_FILES_WANTED if one == resource.RLIM_INFINITY else one for one in (soft, hard))
    if files < (wanted := min(_FILES_WANTED, ceiling)):
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            files = wanted
    return max((min(files, _FILES_WANTED) - _OTHER_FILES) // 3, 4)

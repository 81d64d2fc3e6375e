"""A browser holds up to seven connections, and macOS allows a program 256 open files."""

import sys

WANTED = 8192  # macOS refuses more than 10,240


def raise_limit() -> None:
    if sys.platform != "win32":  # Windows does not count connections as files
        import resource

        now, highest = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = WANTED if highest == resource.RLIM_INFINITY else min(WANTED, highest)
        if now != resource.RLIM_INFINITY and now < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, highest))

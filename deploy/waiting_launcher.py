"""Has scrapyd stop its jobs and wait for them before it exits. By itself it leaves them to be killed."""

from contextlib import suppress

from scrapyd.launcher import Launcher
from twisted.internet.defer import DeferredList
from twisted.internet.error import ProcessExitedAlready


class WaitingLauncher(Launcher):
    def stopService(self):
        super().stopService()
        jobs = list(self.processes.values())
        for job in jobs:
            with suppress(ProcessExitedAlready):
                job.transport.signalProcess("INT")
        return DeferredList([job.deferred for job in jobs])

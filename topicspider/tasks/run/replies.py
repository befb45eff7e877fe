"""What became of one address, as a task needs to know it."""

from dataclasses import dataclass

from topicspider.tasks.run.page import TaskPage


@dataclass(frozen=True)
class TaskReply:
    url: str
    page: TaskPage | None = None  # where the reply is text
    content: bytes = b""
    content_type: str = ""
    problem: str | None = None  # why there is no content
    may_pass: bool = False  # the problem, as with a timeout
    target: str | None = None  # of a redirect
    is_permanent: bool = False
    is_kept: bool = False

"""A task holds ${env:NAME} as it was typed; the variable is read only where its value is used."""

import os
import re

from topicspider.errors import UserError

REFERENCE = re.compile(r"\$\{env:([^{}]*)\}", re.IGNORECASE)


def reveal(text: str) -> str:
    return REFERENCE.sub(lambda reference: _variable(reference[1].strip()), text)


def _variable(name: str) -> str:
    if name not in os.environ:
        raise UserError(f"the task needs the environment variable {name}, which is not set")
    return os.environ[name]

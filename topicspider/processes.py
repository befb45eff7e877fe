"""Starts one of our modules as a child process."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Mapping
from typing import Any

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def start(module: str, *arguments: str, env: Mapping[str, str] = {}, **options: Any) -> subprocess.Popen[bytes]:
    """Its input and output are pipes. `env` adds to our environment, and `options` are those of Popen."""
    return subprocess.Popen([sys.executable, *_running(module), *arguments], **_options(env), **options)


async def start_async(module: str, env: Mapping[str, str] = {}, **options: Any) -> asyncio.subprocess.Process:
    return await asyncio.create_subprocess_exec(sys.executable, *_running(module), **_options(env), **options)


def _running(module: str) -> tuple[str, ...]:
    return ("-P", "-u", "-m", module)


def _options(env: Mapping[str, str]) -> dict[str, Any]:
    path = os.pathsep.join(map(os.path.abspath, sys.path))  # the package may be in an egg, or in the working directory
    return {
        "stdin": subprocess.PIPE,
        "stdout": subprocess.PIPE,
        "env": {**os.environ, **env, "PYTHONPATH": path, "PYTHONIOENCODING": "utf-8"},
        # Ctrl-C is for the parent alone, which may still want what its children are working on.
        "start_new_session": True,
        "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    }

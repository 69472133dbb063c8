"""A real server program on a loopback port of its own."""

import os
import shutil
import signal
import socket
import subprocess
import time

import httpx
import pytest


def program(name, variable):
    """Its path, and the marks for the tests that need it."""
    found = os.environ.get(variable) or shutil.which(name)
    return found, [
        pytest.mark.slow,
        pytest.mark.skipif(not found, reason=f"needs {name} on the PATH, or in {variable}"),
    ]


def tiny():
    from lab.models.pull import pull

    return pull("tiny")


class RealServer:
    """`{port}` in the command or the environment is filled in. `home` keeps it from the user's models and settings."""

    def __init__(self, home, *command, **environment):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = str(free.getsockname()[1])
        self.url = f"http://127.0.0.1:{port}"
        self._command = [str(word).replace("{port}", port) for word in command]
        self.environment = {name: value.replace("{port}", port) for name, value in environment.items()}
        self.environment |= {"HOME": str(home), "PATH": os.environ["PATH"]}

    def __enter__(self):
        self.start()
        while self._process.poll() is None:
            try:
                httpx.get(self.url, trust_env=False)
            except httpx.TransportError:
                time.sleep(0.05)
            else:
                return self
        pytest.fail(f"{self._command[0]} ended at its start")

    def __exit__(self, *_):
        """Routers and Ollama run each model in a child process."""
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()

    def start(self):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self._process = subprocess.Popen(self._command, env=self.environment, start_new_session=True, **quiet)

    def restart(self):
        self.__exit__()
        self.start()

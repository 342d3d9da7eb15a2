"""Runs `emulate`, a third party's stand-in for Slack, GitHub and Linear. It needs Node 24."""

import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

EMULATE = "emulate@0.12.2"  # pinned: version 1 is an unrelated project


@contextmanager
def emulator(service: str, seed: object) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "seed.json").write_text(json.dumps(seed))
        options = f"--service {service} --host 127.0.0.1 --port {port} --base-url {url}"
        command = f"npx --yes {EMULATE} start {options} --seed seed.json".split()
        node = subprocess.Popen(
            command, cwd=folder, stdout=subprocess.DEVNULL, start_new_session=True
        )
        try:
            _wait_for(port, node)
            yield url
        finally:
            if node.poll() is None:
                os.killpg(node.pid, signal.SIGTERM)
                node.wait()


def _wait_for(port: int, node: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + 60
    while node.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    raise SystemExit(f"{EMULATE} did not start. It needs Node 24.")

"""An OpenAI-compatible server that parks each request as a file, until an answer file appears.

It lets a model that has no API here, or a person, play Baton's LLM.
docs/reference/desk-benchmark.md has the steps.

    python -m benchmarks.parked_model serve FOLDER     # with --port; 8399 by default
    python -m benchmarks.parked_model show FOLDER      # prints the first that wait; see --most
    python -m benchmarks.parked_model answer FOLDER    # reads answers from standard input

Each answer follows a line such as `=== 12`. It is the reply's text, or the form as JSON, or calls
of tools, one to a line, as in `CALL search_help {"query": "returns"}`.
"""

import argparse
import asyncio
import json
import re
import sys
from hashlib import sha256
from itertools import count
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, Request

Json = dict[str, Any]
POLL_SECONDS = 0.2


def app_for(folder: Path) -> FastAPI:
    app, numbers = FastAPI(), count(len(list(folder.glob("*.request"))) + 1)

    @app.post("/v1/chat/completions")
    async def complete(request: Request) -> Json:
        body, number = await request.json(), next(numbers)
        _write(folder / f"{number}.request", json.dumps(body))
        answer = folder / f"{number}.answer"
        while not answer.exists():  # noqa: ASYNC110  another process writes it
            await asyncio.sleep(POLL_SECONDS)
        return _completion(number, body["model"], answer.read_text(encoding="utf-8"))

    return app


def show(folder: Path, most: int) -> None:
    """Instructions, a form and tools are printed once, and after that only named."""
    requests = sorted(folder.glob("*.request"), key=lambda path: int(path.stem))
    waiting = [path for path in requests if not path.with_suffix(".answer").exists()]
    for path in waiting[:most]:
        body = json.loads(path.read_text(encoding="utf-8"))
        instructions, *messages = (message["content"] for message in body["messages"])
        offered = {key: body[key] for key in ("response_format", "tools") if key in body}
        setup = f"{instructions}\n{json.dumps(offered, ensure_ascii=False)}"
        name = sha256(setup.encode()).hexdigest()[:6]
        if not (seen := folder / f"{name}.instructions").exists():
            _write(seen, setup)
            print(f"##### Instructions {name}\n{setup}\n")
        print(f"=== {path.stem} (instructions {name})", *messages, sep="\n")
    print(f"{len(waiting)} waiting, of {len(requests)} calls so far")


def answer(folder: Path) -> None:
    _, *pieces = re.split(r"(?m)^=== (\d+)\s", sys.stdin.read())
    for number, text in zip(pieces[::2], pieces[1::2], strict=True):
        if not (folder / f"{number}.request").exists():
            raise SystemExit(f"There is no request {number}.")
        _write(folder / f"{number}.answer", text.strip())


def _completion(number: int, model: str, text: str) -> Json:
    calls = [
        {
            "id": f"call_{number}_{place}",
            "type": "function",
            "function": {"name": name, "arguments": arguments},
        }
        for place, (name, arguments) in enumerate(re.findall(r"(?m)^CALL (\w+) (.*)$", text))
    ]
    message: Json = {"content": None, "tool_calls": calls} if calls else {"content": text}
    choice = {
        "index": 0,
        "message": {"role": "assistant"} | message,
        "finish_reason": "tool_calls" if calls else "stop",
    }
    about = {"id": f"parked_{number}", "object": "chat.completion", "created": 0, "model": model}
    return about | {"choices": [choice]}


def _write(path: Path, text: str) -> None:
    """Under another name first, so that the other process never reads half of it."""
    unfinished = path.with_name(f"{path.name}.part")
    unfinished.write_text(text, encoding="utf-8")
    unfinished.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("command", choices=("serve", "show", "answer"))
    parser.add_argument("folder", type=Path)
    parser.add_argument("--port", type=int, default=8399)
    parser.add_argument("--most", type=int, default=8, help="requests to show at one time")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    if given.command == "serve":
        uvicorn.run(app_for(given.folder), host="127.0.0.1", port=given.port, log_level="warning")
    elif given.command == "show":
        show(given.folder, given.most)
    else:
        answer(given.folder)


if __name__ == "__main__":
    main()

import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence

from ._errors import GateError

START_SECONDS = 120
STOP_SECONDS = 30


def start(arguments: Sequence[str], token: str, command: Sequence[str] | None) -> tuple["subprocess.Popen[str]", str]:
    """Starts a gateway that stops when its input closes, and so with this process, however that ends."""
    line = [*(command or _find_mama()), "gateway", "--port", "0", "--json", "--exit-with-stdin", *arguments]
    try:
        process = subprocess.Popen(
            line,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            env={**os.environ, "MAMA_GATEWAY_TOKEN": token},
            # Ctrl-C is for the application, which may have calls to finish.
            start_new_session=True,
        )
    except OSError as error:
        raise GateError(f"{line[0]} cannot be started: {error}") from error
    complaints: deque[str] = deque(maxlen=20)
    listener = threading.Thread(target=_pass_on, args=(process, complaints), daemon=True)
    listener.start()
    deadline = threading.Timer(START_SECONDS, process.kill)
    deadline.daemon = True
    deadline.start()
    try:
        printed = ""
        for text in process.stdout or ():
            printed += text
            try:
                return process, str(json.loads(printed)["url"])
            except ValueError:
                continue
            except (KeyError, TypeError):
                break
    finally:
        deadline.cancel()
    stop(process)
    listener.join(STOP_SECONDS)
    raise GateError(f"The gateway did not start. {''.join(complaints).strip() or printed.strip()}")


def stop(process: "subprocess.Popen[str]") -> None:
    for pipe in (process.stdin, process.stdout):
        if pipe:
            pipe.close()
    try:
        process.wait(STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _pass_on(process: "subprocess.Popen[str]", latest: deque[str]) -> None:
    if process.stderr:
        with process.stderr as lines:
            for line in lines:
                latest.append(line)
                print(line, end="", file=sys.stderr)


def _find_mama() -> list[str]:
    if given := os.environ.get("MAMA_COMMAND"):
        return shlex.split(given, posix=os.name != "nt")
    if found := shutil.which("mama") or shutil.which("mama", path=os.path.join("node_modules", ".bin")):
        return [found]
    raise GateError("The mama command was not found. Install mama-harden with npm, or set MAMA_COMMAND.")

"""Load from `wrk`, which is fast enough not to be the limit."""

import json
import subprocess
import uuid
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent / "wrk"


def wrk(url: str, key: str, script: str, connections: int, seconds: int, count: int = 0) -> dict[str, float]:
    """The figures of a script in wrk/. Every answer must be right."""
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", f"{script}.lua", url]
    printed = subprocess.check_output([*command, "--", key, uuid.uuid4().hex[:4], str(count)], text=True, cwd=SCRIPTS)
    result = json.loads(printed.splitlines()[-1])
    assert result["right"] == result["all"] > 0, result
    return result

"""Plays the same scenarios on Superstep and on an export."""

import asyncio
import difflib
import json
import subprocess
import sys
import uuid

import httpx

from . import scenarios


def play_on_server(url, key, plays):
    async def play_all():
        async with httpx.AsyncClient(base_url=url, headers={"x-api-key": key}, timeout=60, trust_env=False) as http:
            return [await scenarios.play(p, scenarios.ServerThread(http, p["workflow"], uuid.uuid4())) for p in plays]

    return asyncio.run(play_all())


def play_in_process(project, plays, env, python=sys.executable):
    done = subprocess.run(
        [python, scenarios.__file__], cwd=project, env=env, input=json.dumps(plays), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_same(ours, exported, about=""):
    """As JSON, where `true` is not 1."""
    sides = [json.dumps(side, indent=1, sort_keys=True).splitlines() for side in (ours, exported)]
    assert sides[0] == sides[1], "\n".join([about, *difflib.unified_diff(*sides, "Superstep", "export", lineterm="")])


def run_in(project, *command, env=None):
    done = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def lint(project, python=sys.executable):
    run_in(project, python, "-m", "ruff", "check")
    run_in(project, python, "-m", "ruff", "format", "--diff")

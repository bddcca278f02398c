"""Makes the same seeded random API calls on Superstep and on the reference, and compares what comes back."""

import argparse
import asyncio
import json
import random
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import httpx

import servers
from differential.resources import assistants, crons, searches, store
from differential.session import Session
from differential.threads import conversation

SCENARIOS = [conversation] * 12 + [assistants, searches, crons, store]
AT_ONCE = 20


async def transcript(server: servers.Server, seed: int) -> list[tuple[str, Any]]:
    """Choices depend only on the seed and on earlier replies, so two transcripts agree until a reply differs."""
    headers = {"x-api-key": server.api_key}
    # The reference drops a connection after a fault of its own.
    fresh = httpx.Limits(max_keepalive_connections=0)
    async with httpx.AsyncClient(
        base_url=server.url, headers=headers, timeout=120, limits=fresh, trust_env=False
    ) as http:
        session = Session(http, random.Random(seed))
        try:
            await SCENARIOS[seed % len(SCENARIOS)](session)
        except (KeyError, TypeError) as error:
            session.note("a reply that the scenario cannot read", f"{server.url}: {error!r}")
        return session.transcript


def differences(ours: Any, theirs: Any, path: str = "") -> Iterator[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for key in sorted(ours.keys() | theirs.keys()):
            yield from differences(ours.get(key, "(absent)"), theirs.get(key, "(absent)"), f"{path}.{key}")
    elif isinstance(ours, list | tuple) and isinstance(theirs, list | tuple) and len(ours) == len(theirs):
        for index, pair in enumerate(zip(ours, theirs, strict=True)):
            yield from differences(*pair, f"{path}[{index}]")
    elif ours != theirs:
        yield f"  at {path or 'the top'}\n    superstep: {ours!r:.700}\n    reference: {theirs!r:.700}"


def is_fault(reply: Any) -> bool:
    return isinstance(reply, dict) and reply.get("status") == 500


async def compare(targets: list[servers.Server], seed: int, room: asyncio.Semaphore) -> tuple[int, bool]:
    """Print the first difference with the calls that led to it. Gives how many replies agreed, and whether all did."""
    async with room:
        ours, theirs = await asyncio.gather(*(transcript(server, seed) for server in targets))
    for index, (one, other) in enumerate(zip(ours, theirs, strict=False)):
        if is_fault(other[1]) and not is_fault(one[1]):
            print(f"seed {seed}: the reference answered 500, so the rest is not compared")
            return index, True
        if one != other:
            changes = [call for call, _ in ours[:index] if not call.startswith("read")]
            print(f"seed {seed}", *changes, one[0], sep="\n  ")
            print(*list(differences(one[1], other[1]))[:3], sep="\n")
            return index, False
    return len(ours), True


async def compare_all(targets: list[servers.Server], seeds: range) -> bool:
    room = asyncio.Semaphore(AT_ONCE)
    replies, agreed = zip(*await asyncio.gather(*(compare(targets, seed, room) for seed in seeds)), strict=True)
    print(f"{sum(agreed)} of {len(seeds)} sequences agree; {sum(replies)} replies were the same")
    return all(agreed)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m differential", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=200, help="how many sequences")
    parser.add_argument("--reference", metavar="JSON", help="use a running reference: the line that servers.py printed")
    args = parser.parse_args()
    with ExitStack() as stack:
        ours = stack.enter_context(servers.start("superstep"))
        running = args.reference and servers.Server(**json.loads(args.reference))
        theirs = running or stack.enter_context(servers.start("reference"))
        agreed = asyncio.run(compare_all([ours, theirs], range(args.seed, args.seed + args.count)))
    sys.exit(not agreed)


main()

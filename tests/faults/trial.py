"""One trial, and the promises that it checks."""

import asyncio
import itertools
import random
import tempfile
import time
from collections import Counter, defaultdict
from dataclasses import dataclass

import httpx

from faults.clients import WORKFLOW, Client
from faults.world import World
from peers.service import Answer, Service

CLIENTS = 12
STREAMED = ["reserve", "nap", "nap", "nap", "pay"]
# A server that was frozen just before a call makes it when it thaws; nothing can stop that.
AFTER_THAW_SECONDS = 3


@dataclass
class Effect:
    receipt: int
    at: float
    key: str
    body: dict


class Counting(Service):
    def __init__(self):
        self.effects, self.receipts = defaultdict(list), itertools.count()
        super().__init__()

    def answer(self, request):
        key = {name.lower(): value for name, value in request.headers.items()}["idempotency-key"]
        effect = Effect(next(self.receipts), time.monotonic(), key, request.json)
        self.effects[request.json["job"], request.json["step"]].append(effect)
        # Long enough for faults to fall inside calls.
        time.sleep(0.05)
        return Answer({"receipt": effect.receipt})


async def broken_promises(job, client, service, thaws):
    """Yields what is wrong with a job, once nothing is failing any more."""
    path = f"/threads/{job.thread}"
    for run in job.runs:
        await asyncio.wait_for(client.call("GET", f"{path}/runs/{run}/join"), 60)
    thread, runs = await client.call("GET", path), await client.call("GET", f"{path}/runs")
    state, statuses = thread["values"] or {}, [run["status"] for run in runs]
    reserves, payments = (service.effects[job.thread, step] for step in ("reserve", "pay"))

    if sorted(run["run_id"] for run in runs) != sorted(job.runs):
        yield f"its runs are not those that were acknowledged: {runs}"
    if thread["status"] == "busy":
        yield "its thread is stuck"
    if job.cancelled and statuses != ["interrupted"]:
        yield f"its cancel was acknowledged, and it is {statuses}"
    if job.kind != "cancel" or statuses != ["interrupted"]:
        receipts = state.get("receipts", [])
        own = [[effect.receipt for effect in effects] for effects in (reserves, payments)]
        whole = len(receipts) == 2 and receipts[0] in own[0] and receipts[1] in own[1] and state["laps"] == 3
        if set(statuses) != {"success"} or thread["status"] != "idle" or not whole or job.output not in (None, state):
            yield f"it ended as {statuses} with {state}, and its client was told {job.output}"
    if job.kind == "stream" and job.updates != STREAMED:
        yield f"its stream had {job.updates}"
    if any(paid.body["answer"] != state.get("answer") for paid in payments):
        yield f"its question had two answers: {payments}"
    if any(paid.body["after"] != state.get("receipts", [])[:1] for paid in payments):
        yield f"it went on from a result that is not the stored one: {payments}"
    if any(len({effect.key for effect in effects}) > 1 for effects in (reserves, payments)):
        yield "a repeated effect had another key"
    # Paying starts only once reserving is committed.
    late = [effect for effect in reserves if payments and effect.at > payments[0].at]
    if any(not any(0 <= effect.at - thaw < AFTER_THAW_SECONDS for thaw in thaws) for effect in late):
        yield "a committed effect ran again"


async def run(world, service, faults, seed):
    jobs, over, counts = [], asyncio.Event(), Counter()
    async with httpx.AsyncClient(headers={"x-api-key": world.key}, timeout=20, trust_env=False) as http:
        clients = [Client(world, http, random.Random(f"{seed} {number}")) for number in range(CLIENTS)]
        working = asyncio.gather(*(client.work(jobs, over) for client in clients))
        await world.afflict(faults, random.Random(seed), counts)
        over.set()
        await asyncio.wait_for(working, 90)
        broken = [
            f"{job.kind} {job.thread}: {promise}"
            for job in jobs
            async for promise in broken_promises(job, clients[0], service, world.thaws)
        ]
    counts.update(f"jobs: {job.kind}" for job in jobs)
    counts["repeated effects"] = sum(len(effects) > 1 for effects in service.effects.values())
    return counts, broken + [f"a server panicked: {server.log}" for server in world.servers if "panicked" in server.log]


def trial(database, faults, seed):
    """What was done, and the promises that were broken."""
    with tempfile.TemporaryDirectory() as folder, Counting() as service:
        world = World(database, folder, WORKFLOW.replace("SERVICE", service.url))
        with world.stack:
            return asyncio.run(run(world, service, faults, seed))

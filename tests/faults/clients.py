"""What clients do, and what each was told."""

import asyncio
import json
import uuid
from dataclasses import dataclass, field

import httpx

WORKFLOW = """
id: job
state:
  job: {type: string}
  nap: {type: number}
  asks: {type: boolean}
  answer: {type: string}
  receipts: {type: array, reducer: append}
  laps: {type: integer, reducer: add}
nodes:
  reserve:
    type: http
    method: POST
    url: SERVICE
    json: {job: "{{ state.job }}", step: reserve}
    update: {receipts: ["{{ result.json.receipt }}"]}
  nap: {type: wait, seconds: "{{ state.nap }}", update: {laps: 1}}
  ask: {type: human, question: "Pay?", update: {answer: "{{ result.answer }}"}}
  pay:
    type: http
    method: POST
    url: SERVICE
    json: {job: "{{ state.job }}", step: pay, answer: "{{ state.answer }}", after: "{{ state.receipts }}"}
    update: {receipts: ["{{ result.json.receipt }}"]}
edges:
  - {from: __start__, to: reserve}
  - {from: reserve, to: nap}
  - {from: nap, to: nap, when: "state.laps < 3"}
  - {from: nap, to: ask, when: "state.laps == 3 and state.asks"}
  - {from: nap, to: pay, otherwise: true}
  - {from: ask, to: pay}
"""


@dataclass
class Job:
    kind: str
    thread: str = field(default_factory=lambda: str(uuid.uuid4()))
    runs: list = field(default_factory=list)
    output: dict | None = None
    updates: list = field(default_factory=list)
    cancelled: bool = False


class Client:
    """Like a careful user behind a load balancer: any server, and again after a fault."""

    def __init__(self, world, http, rng):
        self.world, self.http, self.rng = world, http, rng

    def request(self, method, path, **options):
        return self.http.build_request(method, self.rng.choice(self.world.servers).url + path, **options)

    async def persist(self, attempt):
        for _ in range(1500):
            try:
                return await attempt()
            except httpx.HTTPStatusError as error:
                if error.response.status_code != 503:
                    raise
            except httpx.TransportError:
                pass
            await asyncio.sleep(0.1)
        raise AssertionError("the service did not come back")

    async def call(self, method, path, **options):
        async def attempt():
            response = await self.http.send(self.request(method, path, **options))
            return response.raise_for_status().json() if response.status_code != 202 else None

        return await self.persist(attempt)

    async def start(self, job, **body):
        body |= {"assistant_id": "job", "if_not_exists": "create"}
        key = {"Idempotency-Key": uuid.uuid4().hex}
        run = await self.call("POST", f"/threads/{job.thread}/runs", json=body, headers=key)
        job.runs.append(run["run_id"])
        return f"/threads/{job.thread}/runs/{run['run_id']}"

    def given(self, job):
        return {"job": job.thread, "nap": self.rng.uniform(0, 0.3), "asks": job.kind == "answer"}

    async def run(self, job):
        job.output = await self.call("GET", await self.start(job, input=self.given(job)) + "/join")

    async def stream(self, job):
        run = await self.start(job, input=self.given(job), stream_mode="updates", stream_resumable=True)
        last = "-1"

        async def attempt():
            nonlocal last
            request = self.request("GET", f"{run}/stream", headers={"Last-Event-ID": last})
            response, event = await self.http.send(request, stream=True), {}
            try:
                async for line in response.raise_for_status().aiter_lines():
                    if line:
                        event.update([line.split(": ", 1)])
                    elif "id" in event:
                        job.updates += json.loads(event["data"]) if event["event"] == "updates" else []
                        last, event = event["id"], {}
            finally:
                await response.aclose()

        await self.persist(attempt)

    async def cancel(self, job):
        run = await self.start(job, input=self.given(job))
        await asyncio.sleep(self.rng.uniform(0, 0.5))
        try:
            await self.call("POST", f"{run}/cancel")
            job.cancelled = True
        except httpx.HTTPStatusError as error:
            # It had ended, or an earlier try of this cancel did that.
            assert error.response.status_code == 404

    async def answer(self, job):
        [question] = (await self.call("GET", await self.start(job, input=self.given(job)) + "/join"))["__interrupt__"]

        async def give(answer):
            run = await self.start(job, command={"resume": {question["id"]: answer}}, multitask_strategy="enqueue")
            return await self.call("GET", f"{run}/join")

        outputs = await asyncio.gather(*map(give, "abc"))
        # An answer that lost may be dealt with while the question still shows as open.
        job.output = max(outputs, key=lambda output: len(output.get("receipts", [])))

    async def work(self, jobs, over):
        while not over.is_set():
            jobs.append(job := Job(self.rng.choice(["run", "stream", "cancel", "answer"])))
            await getattr(self, job.kind)(job)

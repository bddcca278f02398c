"""The servers, and what can go wrong with them. Each fault ends with its victim working again."""

import asyncio
import resource
import signal
import time
from contextlib import ExitStack

import postgres
from harness import Superstep
from proxy import Relay

LEASE_SECONDS = 1


class World:
    def __init__(self, database, folder, workflow):
        self.stack, self.thaws, self.cluster, self.links = ExitStack(), [], None, {}
        if database == "postgres":
            self.cluster = self.stack.enter_context(postgres.cluster())
        first = Superstep(folder, self.cluster and self.cluster.url())
        first.env |= {"STUDIO_LEASE_SECONDS": str(LEASE_SECONDS), "STUDIO_ALLOW_HOSTS": "127.0.0.1"}
        self.key = first.load(workflow).token("job")
        self.servers = [first.twin() for _ in range(3 if self.cluster else 1)]
        for server in self.servers:
            self.stack.callback(server.stop, signal.SIGKILL)
            if self.cluster:
                self.links[server] = link = self.stack.enter_context(Relay([self.cluster.port]))
                server.env["STUDIO_DATABASE_URL"] = self.cluster.url().replace(str(self.cluster.port), str(link.port))
            server.start()

    def faults(self):
        """With their weights."""
        if self.cluster:
            return {self.kill: 6, self.terminate: 2, self.freeze: 6, self.cut_off: 4, self.restart_database: 1}
        return {self.kill: 3, self.terminate: 1, self.fill_disk: 2}

    async def restart(self, server, how):
        await asyncio.to_thread(server.stop, how)
        # A server does not start while the database is away.
        for _ in range(200):
            try:
                return await asyncio.to_thread(server.start)
            except AssertionError:
                await asyncio.sleep(0.2)
        raise AssertionError(server.log[-2000:])

    async def kill(self, server, _):
        await self.restart(server, signal.SIGKILL)

    async def terminate(self, server, _):
        await self.restart(server, signal.SIGTERM)

    async def freeze(self, server, rng):
        server.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(LEASE_SECONDS + rng.uniform(0.2, 2))
        self.thaws.append(time.monotonic())
        server.process.send_signal(signal.SIGCONT)

    async def cut_off(self, server, rng):
        """Its packets to the database are held up, and half of the time then lost."""
        link, lost = self.links[server], rng.random() < 0.5
        link.flowing.clear()
        await asyncio.sleep(rng.uniform(0.1, LEASE_SECONDS + 2))
        if lost:
            link.break_connections()
        self.thaws.append(time.monotonic())
        link.flowing.set()

    async def restart_database(self, _, __):
        await asyncio.to_thread(self.cluster.crash)
        await asyncio.to_thread(self.cluster.start)

    async def fill_disk(self, server, rng):
        """No file of the process can be written to."""
        limit = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (0, limit[1]))
        await asyncio.sleep(rng.uniform(0.1, 1))
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limit)

    async def afflict(self, count, rng, counts):
        """Starts a fault about every 0.7 seconds, each on a victim that has none."""
        running = {}
        for _ in range(count):
            [fault] = rng.choices(list(self.faults()), list(self.faults().values()))
            victim = self.cluster if fault == self.restart_database else rng.choice(self.servers)
            if victim in running:
                await running[victim]
            await asyncio.sleep(rng.uniform(0.2, 1.2))
            running[victim] = asyncio.create_task(fault(victim, rng))
            counts[f"faults: {fault.__name__}"] += 1
        await asyncio.gather(*running.values())

"""A TCP relay on loopback, as a load balancer or as a network that fails. Needs only the standard library."""

import itertools
import re
import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer

HOST = "127.0.0.1"


class Relay(ThreadingTCPServer):
    """Gives each connection to the next of `ports`. With `one_request`, HTTP connections are not kept alive."""

    daemon_threads, request_queue_size = True, 256

    def __init__(self, ports: list[int], one_request: bool = False) -> None:
        super().__init__((HOST, 0), Connection)
        self.port, self.ports, self.one_request = self.server_address[1], itertools.cycle(ports), one_request
        self.flowing, self.sockets = threading.Event(), set()
        self.flowing.set()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_) -> None:
        self.shutdown()
        self.break_connections()
        self.server_close()

    def break_connections(self) -> None:
        for end in list(self.sockets):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


class Connection(BaseRequestHandler):
    def handle(self) -> None:
        with suppress(OSError), socket.create_connection((HOST, next(self.server.ports))) as upstream:
            ends = {self.request, upstream}
            self.server.sockets |= ends
            back = threading.Thread(target=self.pump, args=[upstream, self.request, False], daemon=True)
            back.start()
            self.pump(self.request, upstream, self.server.one_request)
            back.join()
            self.server.sockets -= ends

    def pump(self, source: socket.socket, target: socket.socket, close_after_request: bool) -> None:
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                if close_after_request and b"upgrade: websocket" not in data.lower():
                    data = re.sub(rb"(?i)\r\nconnection: keep-alive", b"", data, count=1)
                    data = data.replace(b"\r\n", b"\r\nConnection: close\r\n", 1)
                close_after_request = False
                self.server.flowing.wait()
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

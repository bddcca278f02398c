"""The memory of a server that holds many open streams of waiting runs.

SUPERSTEP_BIN=path/to/release/superstep python streams.py [--postgres] [--streams 10000]
"""

import json
import resource
import socket

from alone import arguments, installation, median_ms, memory_mb, report

BODY = json.dumps({"assistant_id": "nap", "input": {"seconds": 600}, "stream_resumable": True})

if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--streams", type=int, default=10_000)
    args = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with installation(args.postgres) as server:
        headers = f"Host: x\r\nx-api-key: {server.admin_key}\r\nContent-Length: {len(BODY)}"
        connections = []
        for _ in range(args.streams):
            connections.append(connection := socket.create_connection(("127.0.0.1", server.port)))
            connection.sendall(f"POST /api/lg/runs/stream HTTP/1.1\r\n{headers}\r\n\r\n{BODY}".encode())
            assert connection.recv(65536).startswith(b"HTTP/1.1 200")
        assert int(server.sql("SELECT COUNT(*) FROM runs WHERE status = 'running'")) == args.streams
        report(f"{args.streams:,} open streams of waiting runs", memory_mb(server), "MB")
        client = server.client()
        report("a short run meanwhile", median_ms(101, lambda: client.runs.wait(None, "chain", input={"message": "a"})))

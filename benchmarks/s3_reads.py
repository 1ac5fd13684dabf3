"""Counts the reads that reach the S3 server, from a relay in front of it."""

import os
import re
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from unittest.mock import patch

_READ = re.compile(rb"(?:GET|HEAD) (/\S*) HTTP/1\.1\r\n")


@contextmanager
def record_reads(port):
    """Yields a list, which gains the path of each GET and HEAD of the commands run meanwhile."""
    paths = []

    def relay(source, target, read_paths):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                read_paths += [path.decode() for path in _READ.findall(data)]
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as upstream:
                threading.Thread(target=relay, args=(upstream, self.request, [])).start()
                relay(self.request, upstream, paths)

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads, request_queue_size = True, 128

    with Server(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever).start()
        url = f"http://127.0.0.1:{server.server_address[1]}"
        try:
            with patch.dict(os.environ, AWS_ENDPOINT_URL=url):
                yield paths
        finally:
            server.shutdown()

"""An HTTP proxy on loopback that makes moto behave like other S3 servers."""

import threading
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import urlsplit

_AUTHORIZATION = "AWS4-HMAC-SHA256 Credential=test-key/20270101/us-east-1/s3/aws4_request"


class Request(NamedTuple):
    method: str
    path: str
    headers: dict[str, str]


class S3Proxy(ThreadingHTTPServer):
    def __init__(self, upstream_url):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = urlsplit(upstream_url).netloc
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.dropped_headers = set()
        # Returns (status, error code) to refuse a request, or None to forward it.
        self.get_error = lambda request: None


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_request(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(request := Request(self.command, self.path, headers))
        if error := self.server.get_error(request):
            data = f"<Error><Code>{error[1]}</Code><Message>{error[1]}</Message></Error>".encode()
            return self._send_response(error[0], [("Content-Length", len(data))], data)
        dropped = {"expect", *self.server.dropped_headers}
        # moto refuses unsigned reads; `get_error` decides who has access.
        forwarded = {"authorization": _AUTHORIZATION} | {
            name: value for name, value in headers.items() if name not in dropped
        }
        with closing(HTTPConnection(self.server.upstream)) as connection:
            connection.request(self.command, self.path, body, forwarded)
            response = connection.getresponse()
            return self._send_response(response.status, response.getheaders(), response.read())

    do_DELETE = do_GET = do_HEAD = do_POST = do_PUT = handle_request

    def _send_response(self, status, headers, data):
        self.send_response_only(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)


@contextmanager
def serve_proxy(upstream_url):
    with S3Proxy(upstream_url) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()

"""A mock SearXNG on loopback that follows the documented search API and serves its result pages."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, unquote, urlsplit

RESULTS_PER_PAGE = 10


@dataclass
class Mock:
    pages: dict[str, str]  # path: HTML
    address: str = ""
    requests: list[str] = field(default_factory=list)  # each path with its query string
    queries: list[str] = field(default_factory=list)  # each `q`
    agents: set[str] = field(default_factory=set)
    formats: tuple[str, ...] = ("html", "json")
    unresponsive: list[list[str]] = field(default_factory=list)
    # One-time responses that take precedence. Path: [(status, headers, bytes or their iterator)].
    scripted: dict[str, list[tuple]] = field(default_factory=dict)

    def build_response(self, path, parameters):
        if self.scripted.get(path):
            return self.scripted[path].pop(0)
        if path in ("/", "/search"):
            return self._search(parameters)
        if (page := self.pages.get(path, self.pages.get(path[1:]))) is None:
            return 404, {}, b"Not Found"
        return 200, {"Content-Type": "text/html; charset=utf-8"}, page.encode()

    def _search(self, parameters):
        output_format, json_headers = (
            parameters.get("format", "html"),
            {"Content-Type": "application/json"},
        )
        if output_format not in self.formats:
            return 403, {}, b"Forbidden"
        if output_format == "html":
            return 200, {"Content-Type": "text/html"}, b"<title>SearXNG</title>"
        if not (query := parameters.get("q")):
            return 400, json_headers, b'{"error": "No query"}'
        self.queries.append(query)
        start = (int(parameters.get("pageno", 1)) - 1) * RESULTS_PER_PAGE
        body = {
            "query": query,
            "results": self._rank_pages(query)[start : start + RESULTS_PER_PAGE],
            **{key: [] for key in ("answers", "corrections", "infoboxes", "suggestions")},
            "unresponsive_engines": self.unresponsive,
        }
        return 200, json_headers, json.dumps(body).encode()

    def _rank_pages(self, query):
        """Return the pages that contain any word of `query`, ranked by inverse frequency."""
        texts = {path: re.sub("<[^>]*>", " ", page).lower() for path, page in self.pages.items()}
        scores = {}
        for word in re.findall(r"\w+", query.lower()):
            pattern = rf"\b{word}\b" if word.isascii() else word
            matching_paths = [path for path, text in texts.items() if re.search(pattern, text)]
            for path in matching_paths:
                scores[path] = scores.get(path, 0) + 1 / len(matching_paths)
        return [
            {
                "url": f"{self.address}/{quote(path.lstrip('/'))}",
                "title": "".join(re.findall("<title>(.*?)</title>", self.pages[path])[:1]),
                "content": " ".join(texts[path].split())[:160],
                "engine": "mock",
                "score": scores[path],
            }
            for path in sorted(scores, key=lambda path: (-scores[path], path))
        ]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send_response(urlsplit(self.path).query)

    def do_POST(self):
        self._send_response(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())

    def _send_response(self, form):
        mock = self.server.mock
        mock.requests.append(self.path)
        mock.agents.add(self.headers.get("User-Agent"))
        status, headers, body = mock.build_response(
            unquote(urlsplit(self.path).path), dict(parse_qsl(form))
        )
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            for chunk in [body] if isinstance(body, bytes) else body:
                self.wfile.write(chunk)

    def log_message(self, *_):
        pass


@contextmanager
def searxng(pages):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.mock = Mock(pages, f"http://127.0.0.1:{server.server_port}")
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server.mock
        finally:
            server.shutdown()
            thread.join()

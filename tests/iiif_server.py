"""A loopback server of the IIIF Presentation and Image APIs, versions 2 and 3."""

import io
import json
import re
import threading
import zlib
from contextlib import contextmanager
from datetime import date
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

from archives import render_page_jpeg

WIDTH, HEIGHT = 3600, 5000
SIZES = [(90, 125), (450, 625), (900, 1250), (WIDTH, HEIGHT)]


class Library:
    def __init__(self, address):
        self.address = address
        self.documents = {}
        self.queued_responses = {}  # by path, the (status, headers) to return before the document
        self.requests, self.user_agents, self.statuses = [], set(), []
        self.validator = None  # the header that documents carry: "ETag" or "Last-Modified"
        self.token = None  # if set, links carry it, and all but the top collection need it

    def manifest(self, day, version=3, level=1, label=None, image=None):
        """Publish an issue of two pages, and return a collection's reference to it."""
        url, label = f"{self.address}/issue/{day}", label or f"Daily Herald - {day}"
        prefix, label_value = ("", {"en": [label]}) if version == 3 else ("@", label)
        canvases = []
        for page in (1, 2):
            base = f"{self.address}/image/{version}/{level}/{day}/{page}"
            body = {
                f"{prefix}id": image
                or f"{base}/full/{'max' if version == 3 else 'full'}/0/default.jpg"
            }
            if not image:
                service = _build_service(base, version, level)
                body["service"] = [service] if version == 3 else service
            annotations = (
                {"items": [{"items": [{"motivation": "painting", "body": body}]}]}
                if version == 3
                else {"images": [{"motivation": "sc:painting", "resource": body}]}
            )
            canvases.append({"width": WIDTH, "height": HEIGHT, **annotations})
        resource_type = "Manifest" if version == 3 else "sc:Manifest"
        link = {
            f"{prefix}id": url,
            f"{prefix}type": resource_type,
            "label": label_value,
            "navDate": f"{day}T00:00:00Z",
        }
        pages = {"items": canvases} if version == 3 else {"sequences": [{"canvases": canvases}]}
        self.documents[f"/issue/{day}"] = link | pages
        return link

    def collection(self, members, path="/herald", label="Daily Herald"):
        link = {"id": self.address + path, "type": "Collection", "label": {"en": [label]}}
        self.documents[path] = link | {"items": members}
        return link

    def build_response(self, target, request_headers):
        path, _, query = target.partition("?")
        if self.token and path != "/herald" and query != f"token={self.token}":
            return 403, {}, b""
        status, headers, body = self._route_request(path)
        if status != 200 or path not in self.documents:
            return status, headers, body
        if self.token:
            body = re.sub(rb'(id": "http[^"]*)', rb"\1?token=" + self.token.encode(), body)
        if self.validator:
            is_etag, checksum = self.validator == "ETag", zlib.crc32(body) >> 4
            value = f'"{checksum}"' if is_etag else formatdate(checksum, usegmt=True)
            if request_headers["If-None-Match" if is_etag else "If-Modified-Since"] == value:
                return 304, {}, b""
            headers = {self.validator: value}
        return status, headers, body

    def _route_request(self, path):
        if self.queued_responses.get(path):
            return *self.queued_responses[path].pop(0), b""
        if path in self.documents:
            document = self.documents[path]
            body = document if isinstance(document, bytes) else json.dumps(document).encode()
            return 200, {}, body
        if not (match := re.fullmatch(r"(/image/(\d)/(\d)/([\d-]+)/\d)/(.*)", path)):
            return 404, {}, b""
        version, level = int(match[2]), int(match[3])
        if match[5] == "info.json":
            info = _build_service(self.address + match[1], version, level)
            sizes = [{"width": width, "height": height} for width, height in SIZES]
            return 200, {}, json.dumps(info | sizes[-1] | {"sizes": sizes}).encode()
        size = re.fullmatch(r"full/((\d+),\d*)/0/default.jpg", match[5])
        static_sizes = [f"{width},{height if version == 3 else ''}" for width, height in SIZES]
        if not size or (level == 0 and size[1] not in static_sizes):
            return 400, {}, b""
        page = Image.open(io.BytesIO(render_page_jpeg(date.fromisoformat(match[4]))))
        buffer = io.BytesIO()
        page.resize((int(size[2]), int(size[2]) * HEIGHT // WIDTH)).save(buffer, "JPEG")
        return 200, {}, buffer.getvalue()


def _build_service(base, version, level):
    if version == 3:
        return {"id": base, "type": "ImageService3", "profile": f"level{level}"}
    api = "http://iiif.io/api/image/2"
    return {"@id": base, "@context": f"{api}/context.json", "profile": f"{api}/level{level}.json"}


@contextmanager
def library():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            iiif_library.requests.append(self.path)
            iiif_library.user_agents.add(self.headers["User-Agent"])
            status, headers, body = iiif_library.build_response(self.path, self.headers)
            iiif_library.statuses.append(status)
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        iiif_library = Library(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield iiif_library
        finally:
            server.shutdown()

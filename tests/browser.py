"""Chromium pages that fail a test on any error, dialog or external request."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from playwright.sync_api import sync_playwright

DESKTOP, PHONE = 1280, 360
_OFFLINE_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@contextmanager
def launch_chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=_OFFLINE_FLAGS
        )


@contextmanager
def open_page(browser, base_url, width=DESKTOP):
    """Yield a page in a new context. Assert no errors, and no requests outside `base_url`."""
    errors = []

    def check_request(request):
        if not request.url.startswith(base_url):
            errors.append(request.url)

    def record_failure(request):
        # Moving the slider or navigating aborts image requests.
        if request.failure != "net::ERR_ABORTED":
            errors.append(f"{request.url}: {request.failure}")

    with browser.new_context(
        base_url=base_url, viewport={"width": width, "height": 800}
    ) as context:
        context.set_default_timeout(15_000)
        page = context.new_page()
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", errors.append)
        page.on("dialog", lambda dialog: (errors.append(dialog.message), dialog.dismiss()))
        page.on("request", check_request)
        page.on("requestfailed", record_failure)
        yield page
    assert errors == []


def wait_for_status(page):
    """Return the status text of the search or review page after it has loaded."""
    page.wait_for_function("/^[^…]+$/.test(document.getElementById('status').textContent)")
    return page.locator("#status").text_content()


def download_with_key(page, key, directory):
    with page.expect_download() as download:
        page.keyboard.press(key)
    download.value.save_as(path := directory / download.value.suggested_filename)
    return path


class _SilentHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serve_directory(directory):
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(_SilentHandler, directory=directory)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()

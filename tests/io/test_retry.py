import logging
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import httpx
import pytest

import servers
from backnumber import StorageError
from backnumber.io.filesystem.backend import call_storage
from backnumber.io.retry import retry_directory_race, retry_http_request


def test_call_storage_server_down_fails_at_timeout_or_succeeds_after_restart(tmp_path):
    import s3fs

    port = servers.get_free_port()
    filesystem = s3fs.S3FileSystem(
        endpoint_url=f"http://127.0.0.1:{port}", config_kwargs={"retries": {"max_attempts": 0}}
    )
    with pytest.raises(StorageError, match="endpoint"):
        call_storage("s3://b", lambda: filesystem.ls(""), timeout=0)
    with ThreadPoolExecutor() as pool:
        listing = pool.submit(call_storage, "s3://b", lambda: filesystem.ls(""))
        time.sleep(0.3)
        with servers.run_moto(tmp_path, port):
            assert listing.result(60) == []


def test_retry_http_request_persistent_error_raises_and_logs_no_error_text(caplog):
    caplog.set_level(logging.INFO, "backnumber")
    delays, call = [], Mock(side_effect=httpx.ReadError("/page?token=SECRET"))
    with pytest.raises(httpx.ReadError):
        retry_http_request("server", call, 60, sleep=delays.append)
    assert (delays, call.call_count) == ([1, 4, 15], 4)
    assert "server: attempt 3 failed with ReadError" in caplog.text
    assert "SECRET" not in caplog.text


@pytest.mark.parametrize("error", [httpx.ConnectError(""), ValueError(), KeyboardInterrupt()])
def test_retry_http_request_fatal_error_propagates_without_retry(error):
    call = Mock(side_effect=error)
    with pytest.raises(type(error)):
        retry_http_request("server", call, 60, (httpx.ConnectError,))
    assert call.call_count == 1


@pytest.mark.parametrize(
    ("status", "retry_after", "expected_delays"),
    [(404, "", []), (501, "", []), (999, "", []), (429, "61", []), (503, "7", [7, 7, 15])],
)
def test_retry_http_request_failing_status_returns_last_response(
    status, retry_after, expected_delays
):
    delays, response = [], httpx.Response(status, headers={"Retry-After": retry_after})
    assert retry_http_request("server", lambda: response, 60, sleep=delays.append) is response
    assert delays == expected_delays


def test_retry_directory_race_retries_only_after_removed_directory():
    race, other_error = StorageError("race"), StorageError("other")
    race.__cause__, other_error.__cause__ = FileNotFoundError(), PermissionError()
    with pytest.raises(StorageError, match="other"):
        retry_directory_race("/store/site", Mock(side_effect=[race, race, other_error, None]))

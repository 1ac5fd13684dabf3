"""Helpers that run the command as a process and inject faults into it."""

import os
import signal
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from archives import build_command

FAULT_MARKER = b"\n%sabotage\n"
RESUME_MESSAGE = "backnumber: interrupted. Run the same command to resume."

slow = pytest.mark.skipif(
    os.environ.get("BACKNUMBER_FAULTS") != "all", reason="runs with BACKNUMBER_FAULTS=all"
)


def mark_slow_except(cases, always):
    return [pytest.param(case, marks=() if case in always else slow) for case in cases]


def wait_until(condition):
    deadline = time.monotonic() + 200
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition was still false at the timeout"
        time.sleep(0.02)
    return result


class DriverProcess:
    """The command in a new process session, whose id also identifies its orphaned processes."""

    def __init__(self, *arguments, environment=None):
        self._stderr = tempfile.TemporaryFile("w+")  # noqa: SIM115 - `close` closes it
        self.process = subprocess.Popen(
            build_command(*arguments),
            stdout=subprocess.DEVNULL,
            stderr=self._stderr,
            env=os.environ | (environment or {}),
            start_new_session=True,
            # A test that runs in the background inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def wait_for(self, condition):
        wait_until(lambda: condition() or self.process.poll() is not None)
        assert self.process.poll() is None, self.error_lines

    def send_sigint(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def wait_for_exit(self):
        """Return the exit status, once the process and all its descendants have exited."""
        status = self.process.wait(300)
        wait_until(lambda: not self._list_live_processes())
        return status

    @property
    def error_lines(self):
        """The lines of standard error, without progress lines."""
        self._stderr.seek(0)
        return [line for line in self._stderr.read().splitlines() if " a second, " not in line]

    def close(self):
        if self._list_live_processes():
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self._stderr.close()

    def _list_live_processes(self):
        processes = []
        for process in psutil.process_iter():
            with suppress(OSError, psutil.Error):
                if os.getsid(process.pid) == self.process.pid and process.status() != "zombie":
                    processes.append(process)
        return processes


class FaultInjector:
    """Injects faults into the decoders that read a file with the fault marker."""

    def __init__(self, control_directory):
        self._control_directory = control_directory
        python_path = [str(Path(__file__).with_name("sabotage")), os.environ.get("PYTHONPATH")]
        self.environment = {
            "SABOTAGE": str(control_directory),
            "PYTHONPATH": os.pathsep.join(filter(None, python_path)),
        }

    def inject_fault(self, fault):
        (self._control_directory / fault).touch()

    def release_decoders(self):
        (self._control_directory / "hang").unlink()

    def list_decoder_pids(self):
        """Return the ids of the processes that have read the marked file."""
        return [
            int(marker.name.partition("-")[2])
            for marker in self._control_directory.glob("reached-*")
        ]


class TcpProxy:
    """Forwards loopback `port` to `target_port`, except while it is disconnected."""

    def __init__(self, port, target_port):
        self._port, self._target_port = port, target_port
        self._sockets, self._lock = [], threading.Lock()
        self.connect()

    def connect(self):
        listener = socket.create_server(("127.0.0.1", self._port))
        self._sockets = [listener]
        threading.Thread(target=self._accept_connections, args=[listener], daemon=True).start()

    def disconnect(self):
        with self._lock:
            sockets, self._sockets = self._sockets, []
        for connection in sockets:
            with connection, suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _accept_connections(self, listener):
        with suppress(OSError):
            while True:
                client, _ = listener.accept()
                with self._lock:
                    if listener not in self._sockets:
                        return client.close()
                    upstream = socket.create_connection(("127.0.0.1", self._target_port))
                    self._sockets += [client, upstream]
                for socket_pair in ((client, upstream), (upstream, client)):
                    socket_pair[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(
                        target=self._copy_stream, args=socket_pair, daemon=True
                    ).start()

    @staticmethod
    def _copy_stream(source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

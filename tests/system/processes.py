"""Servers for system tests to start, each stopped when the test ends, and their HTTP APIs."""
import contextlib
import glob
import json
import os
import pathlib
import shutil
import signal
import socket
import ssl
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

API_KEY = "a-key-for-this-test"
PATIENCE_S = 90
Words = Sequence[str | pathlib.Path]
Result = TypeVar("Result")


def check(holds: object, what: str, found: object = "") -> None:
    if not holds:
        raise AssertionError(f"it is not so that {what}\n{found}")
    print(f"  {what}", flush=True)


def wait_for(what: str, attempt: Callable[[], Result | None]) -> Result:
    """The attempt's first true result. One that cannot connect, or is refused, is made again."""
    deadline = time.monotonic() + PATIENCE_S
    last: object = None
    while time.monotonic() < deadline:
        try:
            if result := attempt():
                return result
        except OSError as error:
            last = error
        time.sleep(0.2)
    raise AssertionError(f"gave up waiting for {what}: {last}")


def run(*words: str | pathlib.Path, **options: Any) -> str:
    done = subprocess.run(words, capture_output=True, text=True, **options)
    if done.returncode != 0:
        raise ChildProcessError(f"{words[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as holder:
        return holder.getsockname()[1]


def as_user(user: int, group: int) -> list[str]:
    """Runs the words after these as that user, with no capabilities. It needs root."""
    return ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups", "--no-new-privs",
            "--inh-caps=-all", "--bounding-set=-all", "--pdeathsig=keep"]


class Api:
    def __init__(self, url: str, tls: ssl.SSLContext | None = None, key: str = API_KEY):
        self.url = url
        self.key = key
        self.opener = urllib.request.build_opener(
            urllib.request.ProxyHandler({}), urllib.request.HTTPSHandler(context=tls))

    def fetch(self, path: str, body: object = None, method: str | None = None) -> bytes:
        request = urllib.request.Request(
            self.url + path, None if body is None else json.dumps(body).encode(),
            {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}, method=method)
        try:
            with self.opener.open(request, timeout=30) as answer:
                return answer.read()
        except urllib.error.HTTPError as error:
            raise OSError(f"{path}: {error.code} {error.read().decode()}") from None

    def call(self, path: str, body: object = None, method: str | None = None) -> Any:
        return json.loads(self.fetch(path, body, method))


class Process:
    def __init__(self, log: pathlib.Path, words: Words, **options: Any):
        self.log = log
        self.output = log.with_suffix(".out")
        self._earlier_bytes = log.stat().st_size if log.exists() else 0
        with log.open("a") as errors, self.output.open("w") as output:
            self.child = subprocess.Popen(words, stdout=output, stderr=errors, **options)

    def logged(self) -> str:
        """Without what earlier processes of the same name wrote."""
        return self.log.read_bytes()[self._earlier_bytes:].decode(errors="replace")

    def stop(self, by: signal.Signals = signal.SIGTERM) -> int:
        self.child.send_signal(by)
        return self.child.wait(PATIENCE_S)


class Processes:
    def __init__(self, folder: pathlib.Path):
        self.folder = folder
        self.started: list[tuple[Process, signal.Signals]] = []

    def start(self, name: str, words: Words, last_signal: signal.Signals = signal.SIGKILL,
              **options: Any) -> Process:
        process = Process(self.folder / f"{name}.log", words, **options)
        self.started.append((process, last_signal))
        return process

    def start_cluster_services(self) -> dict[str, str]:
        """Starts Redis and PostgreSQL, and gives the variables that a cluster's members share."""
        redis_port = free_port()
        self.start("redis", ["redis-server", "--bind", "127.0.0.1", "--port", str(redis_port),
                             "--save", ""], cwd=self.folder)
        wait_for("Redis", lambda: run("redis-cli", "-p", str(redis_port), "ping"))

        programs = pathlib.Path(max(glob.glob("/usr/lib/postgresql/*/bin")))
        data = self.folder / "postgres"
        data.mkdir(0o700)
        account: dict[str, Any] = {"cwd": data}
        if os.geteuid() == 0:  # PostgreSQL will not run as root.
            shutil.chown(data, "postgres")
            account["user"] = "postgres"
        run(programs / "initdb", "--no-sync", "-A", "trust", "-U", "tactus", "-E", "UTF8", "--locale=C",
            "-D", data, **account)
        port = str(free_port())
        self.start("postgres", [programs / "postgres", "-D", data, "-h", "127.0.0.1", "-p", port,
                                "-k", "", "-F"], signal.SIGQUIT, **account)
        wait_for("PostgreSQL", lambda: run(programs / "pg_isready", "-U", "tactus", "-h", "127.0.0.1", "-p", port))
        return {"TACTUS_API_KEY": API_KEY, "TACTUS_CLUSTER_KEY": os.urandom(32).hex(),
                "TACTUS_REDIS": f"redis://127.0.0.1:{redis_port}",
                "TACTUS_DATABASE": f"postgresql://tactus@127.0.0.1:{port}/postgres"}


@contextlib.contextmanager
def processes() -> Iterator[Processes]:
    """If the test fails, it prints the end of each log."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="tactus-") as folder:
        os.chmod(folder, 0o755)
        group = Processes(pathlib.Path(folder))
        try:
            yield group
        except BaseException:
            for log in sorted(group.folder.glob("*.log")):
                print(f"--- {log.name}", *log.read_text().splitlines()[-15:], sep="\n", flush=True)
            raise
        finally:
            for process, last_signal in reversed(group.started):
                process.stop(last_signal)

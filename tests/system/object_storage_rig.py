"""The processes that object_storage.py runs, all on loopback: SeaweedFS, Redis, PostgreSQL and ours."""
import contextlib
import json
import os
import pathlib
import shutil
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.parse
import urllib.request
import xml.etree.ElementTree as xml
from typing import Any, Callable

API_KEY = "sesame"
KEY_ID = "tactus-test"
SECRET = "open/sesame+0123456789"
BUCKET = "games"
PATIENCE_S = 180


def wait_for(what: str, holds: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not holds():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.25)


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


class Rig:
    """A folder, and processes that end with the stack."""

    def __init__(self, stack: contextlib.ExitStack, folder: pathlib.Path) -> None:
        self.stack = stack
        self.folder = folder

    def start(self, name: str, words: list[str], variables: dict[str, str] | None = None,
              **options: Any) -> subprocess.Popen[bytes]:
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.folder), **(variables or {})}
        with open(self.folder / f"{name}.log", "wb") as log:
            process = subprocess.Popen(words, cwd=self.folder, env=environment, stderr=log,
                                       **{"stdout": log, **options})
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process

    def log(self, name: str) -> str:
        return (self.folder / f"{name}.log").read_text(errors="replace")

    def start_redis(self) -> str:
        [port] = free_ports(1)
        self.start("redis", ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""])
        wait_for("Redis", lambda: "Ready to accept" in self.log("redis"))
        return f"redis://127.0.0.1:{port}"

    def start_postgres(self) -> str:
        programs = max(pathlib.Path("/usr/lib/postgresql").glob("*/bin"))
        user = "postgres" if os.geteuid() == 0 else None
        data = self.folder / "postgres"
        data.mkdir()
        if user:
            self.folder.chmod(0o755)
            shutil.chown(data, user)
        words = [str(programs / "initdb"), "--no-sync", "--auth=trust", "--username=tactus",
                 "--encoding=UTF8", "--locale=C", str(data)]
        assert self.start("initdb", words, user=user).wait() == 0, "initdb failed"
        [port] = free_ports(1)
        server = self.start("postgres", [str(programs / "postgres"), "-D", str(data), "-h", "127.0.0.1",
                                         "-p", str(port), "-k", "", "-F"], user=user)
        self.stack.callback(server.wait)
        self.stack.callback(server.send_signal, signal.SIGQUIT)  # It ends its children too.
        wait_for("PostgreSQL", lambda: "ready to accept" in self.log("postgres"))
        return f"postgresql://tactus@127.0.0.1:{port}/postgres?sslmode=disable&gssencmode=disable"


class Store:
    """SeaweedFS, with one key. It is read by the curl program, and so not by the code under test."""

    def __init__(self, rig: Rig, program: str) -> None:
        self.rig = rig
        names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3")
                 for kind in ("", ".grpc")] + ["s3.port.https"]
        ports = dict(zip(names, free_ports(len(names))))
        self.url = f"http://127.0.0.1:{ports['s3.port']}"
        self.tls_url = f"https://s3.localhost:{ports['s3.port.https']}"
        (rig.folder / "weed").mkdir()
        (rig.folder / "s3.json").write_text(json.dumps({"identities": [{
            "name": "test", "actions": ["Admin", "Read", "Write", "List"],
            "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}]}]}))
        words = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=store",
                 "-addext", f"subjectAltName=DNS:{BUCKET}.s3.localhost", "-keyout", "store.key",
                 "-out", "store.pem"]
        assert rig.start("openssl", words).wait() == 0, "openssl failed"
        self.words = [
            program, "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
            "-dir=weed", "-master.volumeSizeLimitMB=256", "-volume.max=32", "-volume.minFreeSpace=100MiB",
            "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.domainName=s3.localhost",
            "-s3.cert.file=store.pem", "-s3.key.file=store.key", "-s3.localSocket=s3.sock",
            "-filer.localSocket=filer.sock", *(f"-{name}={port}" for name, port in ports.items())]
        self.start()
        wait_for("the bucket", lambda: self.curl("", "-X", "PUT") is not None)
        # Its first object takes seconds, as it makes its volumes then.
        wait_for("an object", lambda: self.curl("/first", "-T", str(rig.folder / "s3.json")) is not None)

    def start(self) -> None:
        self.process = self.rig.start("weed", self.words)

    def curl(self, target: str, *flags: str) -> bytes | None:
        done = subprocess.run(
            ["curl", "-q", "-sf", "--noproxy", "*", "-m", "30", "--aws-sigv4", "aws:amz:us-east-1:s3",
             "-u", f"{KEY_ID}:{SECRET}", "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD", *flags,
             f"{self.url}/{BUCKET}{target}"], capture_output=True, check=False)
        return done.stdout if done.returncode == 0 else None

    def get(self, key: str) -> bytes:
        data = self.curl("/" + urllib.parse.quote(key))
        assert data is not None, f"the store lacks {key}"
        return data

    def keys(self, prefix: str) -> list[str]:
        listing = xml.fromstring(self.curl("/?list-type=2&prefix=" + urllib.parse.quote(prefix, "")) or "")
        assert listing.findtext("{*}IsTruncated") == "false"
        return [key.text or "" for key in listing.findall("{*}Contents/{*}Key")]


class Member:
    """A host or a coordinator, with a data folder of its own."""

    def __init__(self, rig: Rig, name: str, words: list[str], secret: str = SECRET) -> None:
        self.rig = rig
        self.name = name
        self.folder = rig.folder / name
        self.process = rig.start(
            name, [*words, "--udp", "127.0.0.1:0", "--http", "127.0.0.1:0", "--data-dir", name],
            {"TACTUS_API_KEY": API_KEY, "TACTUS_CLUSTER_KEY": "ab" * 32, "AWS_ACCESS_KEY_ID": KEY_ID,
             "AWS_SECRET_ACCESS_KEY": secret})
        wait_for(name, lambda: " and http://" in self.log() or self.process.poll() is not None)
        assert self.process.poll() is None, f"{name} did not start"
        self.url = "http://" + self.log().split(" and http://")[1].split(";")[0]

    def log(self) -> str:
        return self.rig.log(self.name)

    def call(self, path: str, method: str = "GET") -> tuple[int, bytes]:
        request = urllib.request.Request(self.url + path, None, {"Authorization": f"Bearer {API_KEY}"},
                                         method=method)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as answer:
                return answer.status, answer.read()
        except urllib.error.HTTPError as refusal:
            return refusal.code, refusal.read()

    def get(self, path: str) -> bytes:
        status, body = self.call(path)
        assert status == 200, f"{self.name}: {path}: {status} {body!r}"
        return body

    def get_all(self, path: str, name: str) -> list[Any]:
        rows: list[Any] = []
        query = ("&" if "?" in path else "?") + "limit=1000"
        page = json.loads(self.get(path + query))
        # The outbox has no last page, but an empty one.
        while page["next"] is not None and (page[name] or name != "messages"):
            rows += page[name]
            page = json.loads(self.get(f"{path}{query}&after={page['next']}"))
        return rows + page[name]

    def metric(self, name: str) -> float:
        lines = self.get("/metrics").decode().splitlines()
        values = [float(line.split()[-1]) for line in lines if line.split()[0].split("{")[0] == name]
        assert values, f"there is no metric {name}"
        return sum(values)

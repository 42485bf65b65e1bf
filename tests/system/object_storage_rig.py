"""The processes that object_storage.py runs, all on loopback: SeaweedFS, and ours."""
import contextlib
import json
import os
import socket
import subprocess
import urllib.parse
import xml.etree.ElementTree as xml
from typing import Any

from processes import API_KEY, Api, Processes, run, wait_for

KEY_ID = "tactus-test"
SECRET = "open/sesame+0123456789"
BUCKET = "games"


def free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


class Store:
    """SeaweedFS, with one key. It is read by the curl program, and so not by the code under test."""

    def __init__(self, group: Processes, program: str) -> None:
        self.group = group
        names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3")
                 for kind in ("", ".grpc")] + ["s3.port.https"]
        ports = dict(zip(names, free_ports(len(names))))
        self.url = f"http://127.0.0.1:{ports['s3.port']}"
        self.tls_url = f"https://s3.localhost:{ports['s3.port.https']}"
        (group.folder / "weed").mkdir()
        (group.folder / "s3.json").write_text(json.dumps({"identities": [{
            "name": "test", "actions": ["Admin", "Read", "Write", "List"],
            "credentials": [{"accessKey": KEY_ID, "secretKey": SECRET}]}]}))
        run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=store",
            "-addext", f"subjectAltName=DNS:{BUCKET}.s3.localhost", "-keyout", "store.key",
            "-out", "store.pem", cwd=group.folder)
        self.words = [
            program, "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
            "-dir=weed", "-master.volumeSizeLimitMB=256", "-volume.max=32", "-volume.minFreeSpace=100MiB",
            "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.domainName=s3.localhost",
            "-s3.cert.file=store.pem", "-s3.key.file=store.key", "-s3.localSocket=s3.sock",
            "-filer.localSocket=filer.sock", *(f"-{name}={port}" for name, port in ports.items())]
        self.start()
        wait_for("the bucket", lambda: self.curl("", "-X", "PUT") is not None)
        # Its first object takes seconds, as it makes its volumes then.
        wait_for("an object", lambda: self.curl("/first", "-T", str(group.folder / "s3.json")) is not None)

    def start(self) -> None:
        self.process = self.group.start("weed", self.words, cwd=self.group.folder, env={"HOME": str(self.group.folder)}).child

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

    def __init__(self, group: Processes, name: str, words: list[str], variables: dict[str, str]) -> None:
        self.name = name
        self.folder = group.folder / name
        started = group.start(
            name, [*words, "--udp", "127.0.0.1:0", "--http", "127.0.0.1:0", "--data-dir", name], cwd=group.folder,
            env={"PATH": os.environ["PATH"], "TACTUS_API_KEY": API_KEY, "AWS_ACCESS_KEY_ID": KEY_ID,
                 "AWS_SECRET_ACCESS_KEY": SECRET} | variables)
        self.process, self.log = started.child, started.logged
        wait_for(name, lambda: " and http://" in self.log())
        self.url = "http://" + self.log().split(" and http://")[1].split(";")[0]
        self.get = Api(self.url).fetch

    def refusal_of(self, path: str) -> str:
        try:
            self.get(path)
        except OSError as error:
            return str(error)
        return ""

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

"""Stands in for a node and for Agones: runs a pod of the API server's with the built program."""
import base64
import http.server
import json
import os
import pathlib
import re
import threading
from collections.abc import Callable
from typing import Any

from processes import Process, Processes, as_user

IMAGE_USER = 10001
Getter = Callable[[str, str], Any]  # From a kind and a name to that object, or to None.


def game_server_pod(fleet: Any, name: str) -> Any:
    """As Agones would make it, less the sidecar. With no NAT here, the node's ports are the pod's."""
    server = fleet["spec"]["template"]["spec"]
    pod = json.loads(json.dumps(server["template"])) | {"apiVersion": "v1", "kind": "Pod"}
    pod["metadata"]["name"] = name
    for port in server["ports"]:
        is_both = port["protocol"] == "TCPUDP"
        for protocol in ("TCP", "UDP") if is_both else (port["protocol"],):
            pod["spec"]["containers"][0]["ports"].append({
                "name": port["name"] + (f"-{protocol.lower()}" if is_both else ""), "protocol": protocol,
                "containerPort": port["containerPort"], "hostPort": port["containerPort"]})
    return pod


def start_sidecar(pod: Any, address: str, calls: list[str]) -> int:
    """Gives its port, and notes each request in `calls`."""
    ports = [{"name": port["name"], "port": port["hostPort"]}
             for port in pod["spec"]["containers"][0]["ports"] if "hostPort" in port]

    class Sidecar(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"status": {"address": address, "ports": ports}, "capacity": "100"}).encode())

        do_POST = do_PATCH = do_GET

        def log_message(self, *_: object) -> None:
            calls.append(self.path)

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Sidecar)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server.server_port


def files_of(source: Any) -> dict[str, bytes]:
    decode = base64.b64decode if source["kind"] == "Secret" else str.encode
    return {name: decode(text) for name, text in source["data"].items()}


def expand(text: str, variables: dict[str, str]) -> str:
    return re.sub(r"\$\((\w+)\)", lambda found: variables[found[1]], text)


def variables_of(container: Any, fields: dict[str, str], get: Getter) -> dict[str, str]:
    variables = {name: value.decode() for source in container["envFrom"]
                 for name, value in files_of(get("secret", source["secretRef"]["name"])).items()}
    for variable in container["env"]:
        match variable:
            case {"value": value}:
                variables[variable["name"]] = expand(value, variables)
            case {"valueFrom": {"fieldRef": field}}:
                variables[variable["name"]] = fields[field["fieldPath"]]
            case {"valueFrom": {"configMapKeyRef": entry}}:
                variables[variable["name"]] = get("configmap", entry["name"])["data"][entry["key"]]
            case _:
                raise NotImplementedError(variable)
    return variables


def make_volume(volume: Any, folder: pathlib.Path, pod: Any, get: Getter) -> None:
    folder.mkdir(parents=True)
    if "emptyDir" in volume:
        folder.chmod(0o777)
        return
    kind, key = ("secret", "secretName") if "secret" in volume else ("configMap", "name")
    source = get(kind, volume[kind][key])
    assert source or volume[kind].get("optional"), f"the pod would wait for {volume}"
    for name, data in files_of(source).items() if source else ():
        (folder / name).write_bytes(data)
        (folder / name).chmod(volume[kind]["defaultMode"])
        os.chown(folder / name, 0, pod["spec"]["securityContext"].get("fsGroup", 0))


def start_pod(group: Processes, pod: Any, address: str, get: Getter, more_variables: dict[str, str]) -> Process:
    """All pods share the test's network, so each binds its own loopback address for 0.0.0.0."""
    name, (container,) = pod["metadata"]["name"], pod["spec"]["containers"]
    variables = more_variables | variables_of(container, {"status.podIP": address, "spec.nodeName": name}, get)
    arguments = [expand(word, variables).replace("0.0.0.0", address) for word in container["args"]]
    for volume in pod["spec"]["volumes"]:
        make_volume(volume, group.folder / name / volume["name"], pod, get)
    mounts: list[str | pathlib.Path] = []
    for mount in container["volumeMounts"]:
        mounts += ["--perms", "0755", "--dir", os.path.dirname(mount["mountPath"]),
                   "--ro-bind" if mount.get("readOnly") else "--bind",
                   group.folder / name / mount["name"], mount["mountPath"]]
    for system in "/usr", "/lib", "/lib64":
        mounts += ["--ro-bind-try", system, system]
    return group.start(name, [
        "bwrap", "--die-with-parent", "--unshare-pid", "--as-pid-1", "--proc", "/proc", "--dev", "/dev", *mounts,
        "--ro-bind", "/etc/hosts", "/etc/hosts", "--ro-bind", "build/release/tactus", "/tactus",
        "--ro-bind", "configs/maps", "/maps", "--remount-ro", "/", "--chdir", "/",
        *as_user(IMAGE_USER, IMAGE_USER), "/tactus", *arguments],
        env={"PATH": "/usr/bin", "TACTUS_MAPS": "/maps", "TACTUS_DATA_DIR": "/var/lib/tactus"} | variables)

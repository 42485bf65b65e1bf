"""Tries deploy/kubernetes, in network and mount namespaces of its own. Usage: kubernetes.py TOOLS"""
import json
import os
import pathlib
import re
import shutil
import signal
import socket
import ssl
import sys
from typing import Any

from pods import game_server_pod, start_pod, start_sidecar
from processes import Api, Process, Processes, check, processes, run, wait_for

TOOLS = pathlib.Path(sys.argv[1])
ORIGIN = "https://game.example"
SERVICE_NAME = "tactus-api.tactus"
COORDINATOR, HOSTS = "127.0.1.1", {"node-1": "127.0.1.2", "node-2": "127.0.1.3"}


def make_certificate(folder: pathlib.Path, *names: str) -> pathlib.Path:
    """It is its own authority."""
    folder.mkdir()
    run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
        "-keyout", folder / "tls.key", "-out", folder / "tls.crt", "-days", "30", "-subj", "/CN=test",
        "-addext", "subjectAltName=" + ",".join(names))
    shutil.copy(folder / "tls.crt", folder / "ca.crt")
    return folder


class Kubernetes:
    def __init__(self, group: Processes):
        folder = make_certificate(group.folder / "kubernetes", "IP:127.0.0.1")
        (folder / "tokens").write_text("sesame,admin,admin,system:masters\n")
        (folder / "config").touch()
        self.flags = [f"--kubeconfig={folder}/config", f"--cache-dir={folder}/cache", "--token=sesame",
                      "--server=https://127.0.0.1:6443", f"--certificate-authority={folder}/ca.crt"]
        group.start("etcd", [TOOLS / "etcd", f"--data-dir={folder}/etcd", "--unsafe-no-fsync",
                             "--listen-client-urls=http://127.0.0.1:2379",
                             "--advertise-client-urls=http://127.0.0.1:2379"])
        group.start("kube-apiserver", [
            TOOLS / "kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none", "--authorization-mode=RBAC",
            f"--tls-cert-file={folder}/tls.crt", f"--tls-private-key-file={folder}/tls.key",
            f"--token-auth-file={folder}/tokens", "--service-account-issuer=https://127.0.0.1",
            f"--service-account-key-file={folder}/tls.crt", f"--service-account-signing-key-file={folder}/tls.key",
            "--service-cluster-ip-range=10.96.0.0/24",
            "--disable-admission-plugins=ServiceAccount"])  # No controller is here to make the accounts.
        api = Api("https://127.0.0.1:6443", ssl.create_default_context(cafile=folder / "ca.crt"), "sesame")
        wait_for("the API server", lambda: api.fetch("/readyz"))
        self.kubectl("apply", "-f", "tests/system/agones-types.yaml")
        self.kubectl("wait", "--for=condition=Established", "crd", "--all")

    def kubectl(self, *words: str | pathlib.Path, given: object = None) -> str:
        return run(TOOLS / "kubectl", *self.flags, "--warnings-as-errors", *words, input=json.dumps(given))

    def apply(self, manifests: str | pathlib.Path) -> None:
        self.kubectl("apply", "-k", manifests)
        kinds = "configmap,secret,service,deployment,networkpolicy,fleet,fleetautoscaler"
        self.stored = {(item["kind"].lower(), item["metadata"]["name"]): item
                       for item in json.loads(self.kubectl("-n", "tactus", "get", kinds, "-ojson"))["items"]}

    def get(self, kind: str, name: str) -> Any:
        return self.stored.get((kind.lower(), name))

    def create(self, thing: object, namespace: str = "tactus") -> Any:
        return json.loads(self.kubectl("-n", namespace, "create", "-f", "-", "-ojson", given=thing))

    def refusal_of(self, thing: object, namespace: str = "tactus") -> str:
        try:
            self.kubectl("-n", namespace, "create", "--dry-run=server", "-f", "-", given=thing)
            return ""
        except ChildProcessError as error:
            return str(error)


def expect_spare_hosts_kept(fleet: Any, autoscaler: Any) -> None:
    """Agones's rule for scaling down, on a fleet whose full hosts have the emptier nodes."""
    policy = autoscaler["spec"]["policy"]["counter"]
    capacity = fleet["spec"]["template"]["spec"]["counters"][policy["key"]]["capacity"]
    rooms = [0] * 4 + [capacity] * 4  # In the order in which Packed takes them.
    for priority in fleet["spec"]["priorities"] if fleet["spec"]["scheduling"] == "Distributed" else ():
        if priority["key"] == policy["key"]:
            rooms.sort(reverse=priority["order"] == "Descending")
    counted_off = max(count for count in range(len(rooms)) if sum(rooms[count:]) >= policy["bufferSize"])
    # Only hosts with no match are deleted, whichever were counted.
    left = max(rooms.count(capacity) - counted_off, 0) * capacity
    check(left >= policy["bufferSize"] > capacity, "scaling down leaves room for a dead host's matches", left)


def expect_strict_checks(cluster: Kubernetes, fleet: Any) -> None:
    misspelt = fleet | {"metadata": {"name": "misspelt"}, "spec": fleet["spec"] | {"schedulng": "Packed"}}
    check("schedulng" in cluster.refusal_of(misspelt), "a misspelt field would have been refused")
    cluster.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {
        "name": "strict", "labels": {"pod-security.kubernetes.io/enforce": "restricted"}}})
    pod = game_server_pod(fleet, "host")
    check("hostPort" in cluster.refusal_of(pod, "strict"), "a host needs its namespace's security level")
    pod["spec"]["containers"][0]["ports"] = []
    for each in pod, coordinator_pod(cluster):
        refusal = cluster.refusal_of(each, "strict")
        check(not refusal, f"but for the node's ports, a {each['metadata']['name']} is `restricted`", refusal)


def coordinator_pod(cluster: Kubernetes) -> Any:
    pod = cluster.get("deployment", "tactus-coordinator")["spec"]["template"]
    return pod | {"apiVersion": "v1", "kind": "Pod", "metadata": pod["metadata"] | {"name": "coordinator"}}


def expect_ports(cluster: Kubernetes, pod: Any, address: str) -> None:
    ports = {port["name"]: (port["protocol"], port["containerPort"]) for port in pod["spec"]["containers"][0]["ports"]}
    sockets = [line.split() for line in run("ss", "-Hlntu", "src", address).splitlines()]
    listening = {(words[0].upper(), int(words[4].rpartition(":")[2])) for words in sockets}
    name = pod["metadata"]["name"]
    check(listening == set(ports.values()), f"{name} listens on just the ports that it declares", (listening, ports))
    policy = cluster.get("networkpolicy", "tactus")["spec"]
    is_public = {(port["protocol"], port["port"]): "from" not in rule
                 for rule in policy["ingress"] for port in rule["ports"]}
    check(policy["podSelector"]["matchLabels"].items() <= pod["metadata"]["labels"].items()
          and all(is_public.get(port) == (name != "http") for name, port in ports.items()),
          "the network policy opens each to all, and the API's only to some", is_public)
    if name == "coordinator":
        served = {(port["protocol"], port["targetPort"]) for service in ("tactus-api", "tactus-locator")
                  for port in cluster.get("service", service)["spec"]["ports"]}
        check(served == {(protocol, name) for name, (protocol, _) in ports.items()}, "a service leads to each", served)


def websocket_status(address: str, name: str | None, tls: ssl.SSLContext) -> bytes:
    plain = socket.create_connection((address, 7777), timeout=30)
    with tls.wrap_socket(plain, server_hostname=name) if name else plain as line:
        line.sendall(f"GET / HTTP/1.1\r\nHost: {name or address}\r\nOrigin: {ORIGIN}\r\nConnection: Upgrade\r\n"
                     "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                     "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode())
        return line.recv(100).split()[1]


def delete_pod(pod: Process) -> int:
    os.kill(int(run("pgrep", "--parent", str(pod.child.pid))), signal.SIGTERM)
    return pod.child.wait(90)


def run_pods(group: Processes, cluster: Kubernetes, authorities: pathlib.Path, has_names: bool) -> None:
    tls = ssl.create_default_context(cafile=authorities)
    pod = cluster.create(coordinator_pod(cluster))
    coordinator = start_pod(group, pod, COORDINATOR, cluster.get, {})
    for probe in "readinessProbe", "livenessProbe":
        asked = pod["spec"]["containers"][0][probe]["httpGet"]
        api = Api(f"{asked['scheme'].lower()}://{SERVICE_NAME}:8080", tls)
        wait_for(probe, lambda: api.fetch(asked["path"]) is not None)
    expect_ports(cluster, pod, COORDINATOR)

    hosts: dict[str, Process] = {}
    calls: dict[str, list[str]] = {node: [] for node in HOSTS}
    for node, address in HOSTS.items():
        pod = cluster.create(game_server_pod(cluster.get("fleet", "tactus"), node))
        sidecar = {"AGONES_SDK_HTTP_PORT": str(start_sidecar(pod, address, calls[node]))}
        hosts[node] = start_pod(group, pod, address, cluster.get, sidecar)
        wait_for(f"{node} to be ready", lambda: "/ready" in calls[node])
        expect_ports(cluster, pod, address)
        name = f"{node}.hosts.game.example" if has_names else None
        check(websocket_status(address, name, tls) == b"101", f"a page opens a WebSocket to {name or address}")
        locator = Api("https://locator.game.example:7777" if has_names else f"http://{COORDINATOR}:7777", tls)
        way_in = wait_for("the host's lease", lambda: locator.call(f"/locator/host?address={address}:7777"))
        check(way_in == {"name": name, "webtransport_port": 7778}, "the locator tells a page the way in", way_in)

    load = group.start("players", ["build/release/tactus", "loadgen", "--url", api.url, "--map", "arena",
                                   "--matches", "1", "--players", "4", "--seconds", "600", "--json"],
                       env={"TACTUS_API_KEY": api.key, "TACTUS_CA_FILE": str(authorities)})

    def busy_hosts() -> dict[str, int]:
        return {host["id"].partition(":")[0]: host["players"] for host in api.call("/v1/hosts")["hosts"]
                if host["players"] > 0}

    (busy,) = wait_for("the players", lambda: [node for node in HOSTS if busy_hosts() == {HOSTS[node]: 4}])
    (spare,) = HOSTS.keys() - {busy}
    wait_for("its host to be allocated", lambda: "/allocate" in calls[busy])
    check(delete_pod(hosts[busy]) == 0 and calls[busy][-1] == "/shutdown", "a deleted pod drains")
    wait_for("all to be on the other", lambda: busy_hosts() == {HOSTS[spare]: 4})
    check(load.stop(signal.SIGINT) == 0, "its players play on", load.output.read_text())
    check(delete_pod(hosts[spare]) == 0 and delete_pod(coordinator) == 0, "the others end cleanly")
    cluster.kubectl("-n", "tactus", "delete", "pods", "--all")
    for name in "coordinator", *HOSTS:
        shutil.rmtree(group.folder / name)


def edit(file: pathlib.Path, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, file.read_text())
    assert count > 0, f"{file.name} has no {pattern}"
    file.write_text(text)


def main(group: Processes) -> None:
    run("ip", "link", "set", "lo", "up")
    names = {SERVICE_NAME: COORDINATOR, "locator.game.example": COORDINATOR, "localhost": "127.0.0.1",
             **{f"{node}.hosts.game.example": address for node, address in HOSTS.items()}}
    (group.folder / "hosts").write_text("".join(f"{address} {name}\n" for name, address in names.items()))
    run("mount", "--bind", group.folder / "hosts", "/etc/hosts")
    cluster = Kubernetes(group)

    cluster.apply("deploy/kubernetes")
    print("The manifests apply to an empty cluster, with no warning:")
    fleet = cluster.get("fleet", "tactus")
    expect_strict_checks(cluster, fleet)
    expect_spare_hosts_kept(fleet, cluster.get("fleetautoscaler", "tactus"))

    members = make_certificate(group.folder / "members", f"DNS:{SERVICE_NAME}")
    browsers = make_certificate(group.folder / "browsers", "DNS:*.hosts.game.example", "DNS:locator.game.example")
    authorities = group.folder / "authorities.pem"
    authorities.write_text((members / "ca.crt").read_text() + (browsers / "ca.crt").read_text())
    secrets = group.folder / "secrets.env"
    secrets.write_text("".join(f"{name}={value}\n" for name, value in group.start_cluster_services().items()))
    cluster.kubectl("-n", "tactus", "create", "secret", "generic", "tactus", f"--from-env-file={secrets}")
    cluster.kubectl("-n", "tactus", "create", "secret", "generic", "tactus-tls", f"--from-file={members}")
    ours = shutil.copytree("deploy/kubernetes", group.folder / "manifests")
    edit(ours / "kustomization.yaml", "LOCATOR_ADDRESS=.*", f"LOCATOR_ADDRESS={COORDINATOR}:7777")
    cluster.apply(ours)
    print("Their pods:")
    run_pods(group, cluster, authorities, has_names=False)

    cluster.kubectl("-n", "tactus", "create", "secret", "tls", "tactus-browser-tls",
                    f"--cert={browsers}/tls.crt", f"--key={browsers}/tls.key")
    edit(ours / "kustomization.yaml", "LOCATOR_ADDRESS=.*", "LOCATOR_ADDRESS=locator.game.example:7777")
    edit(ours / "server.toml", "# browser_", "browser_")
    edit(ours / "fleet.yaml", "# - {name: TACTUS_ADVERTISE", "- {name: TACTUS_ADVERTISE")
    cluster.apply(ours)
    print("Their pods, with names and certificates for browsers:")
    run_pods(group, cluster, authorities, has_names=True)


with processes() as started:
    main(started)

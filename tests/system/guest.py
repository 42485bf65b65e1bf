"""A Debian guest in QEMU, driven through QEMU's monitor and its guest agent."""
import base64
import json
import pathlib
import socket
import subprocess
import time
from collections.abc import Callable
from typing import Any

PATIENCE_S = 600  # Emulation on a busy machine is very slow.
LIFETIME_S = 3600


def wait_for(what: str, holds: Callable[[], Any]) -> Any:
    deadline = time.monotonic() + PATIENCE_S
    while not (result := holds()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited in vain for {what}")
        time.sleep(0.5)
    return result


class Channel:
    """The monitor and the agent both take a command as a line of JSON."""

    def __init__(self, path: pathlib.Path) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        wait_for(str(path), lambda: self._socket.connect_ex(str(path)) == 0)
        self._socket.settimeout(PATIENCE_S)
        self._lines = self._socket.makefile()

    def call(self, command: str, arguments: dict[str, Any] | None = None) -> Any:
        self._socket.sendall(json.dumps({"execute": command, "arguments": arguments or {}}).encode())
        for line in self._lines:
            answer = json.loads(line)
            if "error" in answer:
                raise RuntimeError(f"{command}: {answer['error']}")
            if "return" in answer:
                return answer["return"]
        raise RuntimeError("QEMU has ended")


class Guest:
    """Nothing that it writes reaches the image. It can mount `scratch`/shared by the tag "shared"."""

    def __init__(self, image: pathlib.Path, scratch: pathlib.Path, devices: list[str]) -> None:
        self._scratch = scratch
        self._qemu = subprocess.Popen([
            "timeout", str(LIFETIME_S), "nice", "-n", "10", "qemu-system-x86_64",
            "-nodefaults", "-display", "none", "-no-reboot",
            "-machine", "q35", "-accel", "tcg", "-cpu", "max", "-smp", "3", "-m", "3G",
            "-device", "intel-iommu,intremap=on,aw-bits=48",
            "-kernel", image / "kernel", "-initrd", image / "initrd",
            "-append", "root=/dev/vda rw console=ttyS0 quiet panic=-1 intel_iommu=on iommu=pt "
            "mitigations=off cryptomgr.notests systemd.default_timeout_start_sec=600",
            "-drive", f"file={image}/root.ext4,format=raw,if=virtio,snapshot=on",
            "-virtfs", f"local,path={scratch}/shared,mount_tag=shared,security_model=none,readonly=on",
            "-serial", f"file:{scratch}/console",
            "-qmp", f"unix:{scratch}/monitor,server=on,wait=off",
            "-chardev", f"socket,id=agent,path={scratch}/agent,server=on,wait=off",
            "-device", "virtio-serial",
            "-device", "virtserialport,chardev=agent,name=org.qemu.guest_agent.0",
            *devices])

    def connect(self) -> None:
        """Waits for it to boot."""
        self._monitor = Channel(self._scratch / "monitor")
        self._monitor.call("qmp_capabilities")
        self._agent = Channel(self._scratch / "agent")
        try:
            self._agent.call("guest-ping")
        except TimeoutError:
            print((self._scratch / "console").read_text(errors="replace")[-4000:])
            raise

    def close(self) -> None:
        self._qemu.terminate()
        self._qemu.wait()

    def run(self, script: str) -> str:
        """Runs it as root, and returns what it printed. Raises if any of its commands fails."""
        child = self._agent.call("guest-exec", {
            "path": "/bin/bash", "arg": ["-ec", "exec 2>&1\n" + script], "capture-output": True})

        def ending() -> dict[str, Any] | None:
            status = self._agent.call("guest-exec-status", child)
            return status if status["exited"] else None

        status = wait_for(script, ending)
        output = base64.b64decode(status.get("out-data", "")).decode(errors="replace")
        if status.get("exitcode") != 0:
            raise RuntimeError(f"in the guest, this failed:\n{script}\n{output}")
        return output

    def write(self, path: str, text: str) -> None:
        self.run(f"umask 022; cat > {path} <<'END'\n{text}END")

    def set_link(self, card: str, is_up: bool) -> None:
        self._monitor.call("set_link", {"name": card, "up": is_up})

"""Carries out as much of the Dockerfile language as ours uses, with no container engine."""
import dataclasses
import json
import os
import pathlib
import shlex
import shutil
import subprocess

DEFAULT_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


@dataclasses.dataclass
class Image:
    root: pathlib.Path
    folder: str = "/"
    user: int = 0
    variables: dict[str, str] = dataclasses.field(default_factory=lambda: {"PATH": DEFAULT_PATH})
    entrypoint: list[str] = dataclasses.field(default_factory=list)
    command: list[str] = dataclasses.field(default_factory=list)

    def path(self, inside: str) -> pathlib.Path:
        return self.root / os.path.join(self.folder, inside).lstrip("/")

    def sandbox(self, *options: str | pathlib.Path) -> list[str | pathlib.Path]:
        """Runs the words after these in the image."""
        variables = [word for pair in self.variables.items() for word in ("--setenv", *pair)]
        return ["bwrap", "--die-with-parent", "--unshare-pid", "--bind", self.root, "/", "--proc", "/proc",
                "--dev", "/dev", "--clearenv", *variables, "--chdir", self.folder, *options]


class Builder:
    def __init__(self, dockerfile: pathlib.Path, context: pathlib.Path, work: pathlib.Path,
                 given_stages: dict[str, pathlib.Path]):
        self.context, self.work = context, work
        self.built = {name: Image(folder) for name, folder in given_stages.items()}
        ignore = dockerfile.with_suffix(".dockerignore").read_text().split()
        self.ignored = {context / path for path in ignore}
        self.stages: dict[str, list[tuple[str, str]]] = {}
        for line in dockerfile.read_text().replace("\\\n", "").splitlines():
            instruction, _, rest = line.partition(" ")
            if instruction == "FROM":
                rest, _, name = rest.partition(" AS ")
                steps = self.stages[name or "last"] = []
            if line and not line.startswith("#"):
                steps.append((instruction, rest))

    def stage(self, name: str = "last") -> Image:
        """Builds it, and only those others that it uses."""
        if name not in self.built:
            image = self.built[name] = Image(self.work / f"stage-{name}")
            for instruction, rest in self.stages[name]:
                print(f"{name}: {instruction} {rest}", flush=True)
                self.step(image, instruction, rest)
        return self.built[name]

    def step(self, image: Image, instruction: str, rest: str) -> None:
        match instruction, rest:
            case "FROM", "scratch":
                image.root.mkdir()
            case "FROM", "debian:12-slim":
                subprocess.run(["mmdebstrap", "--quiet", "--variant=minbase", "bookworm", image.root], check=True)
            case "WORKDIR", _:
                image.path(rest).mkdir(parents=True, exist_ok=True)
                image.folder = rest
            case "COPY", _:
                self.copy(image, *rest.split())
            case "RUN", _ if image.user == 0:
                self.run(image, rest)
            case "USER", _:
                image.user = int(rest)
            case "ENV", _:
                image.variables.update(pair.split("=", 1) for pair in shlex.split(rest))
            case "EXPOSE", _:
                pass  # It only informs.
            case "ENTRYPOINT", _:
                image.entrypoint = json.loads(rest)
            case "CMD", _:
                image.command = json.loads(rest)
            case _:
                raise NotImplementedError(f"{instruction} {rest}")

    def copy(self, image: Image, *words: str) -> None:
        base = self.context
        if words[0].startswith("--from="):
            base, words = self.stage(words[0].removeprefix("--from=")).root, words[1:]
        source, target = words
        found, placed = base / source.lstrip("/"), image.path(target)
        if found.is_dir():
            shutil.copytree(found, placed, symlinks=True, dirs_exist_ok=True, ignore=lambda folder, names: [
                name for name in names if pathlib.Path(folder, name) in self.ignored])
        else:
            (placed if target.endswith("/") else placed.parent).mkdir(parents=True, exist_ok=True)
            shutil.copy(found, placed)

    def run(self, image: Image, script: str) -> None:
        mounts: list[str | pathlib.Path] = ["--ro-bind", "/etc/resolv.conf", "/etc/resolv.conf"]
        if script.startswith("--mount="):
            flag, script = script.split(maxsplit=1)
            mount = dict(pair.split("=") for pair in flag.removeprefix("--mount=").split(","))
            mounts += ["--ro-bind", self.stage(mount["from"]).root, mount["target"]]
        subprocess.run([*image.sandbox(*mounts), "/bin/sh", "-c", script], check=True)

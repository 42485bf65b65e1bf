#!/usr/bin/env python3
"""Writes outpost's level as GLB: make_level.py configs/maps/outpost.glb

A town stands on a plain, in a ring road, between the two teams' bases. Hills and ruins lie around it.
Every building is made of instances of one cube and one wedge, as an editor would export them.
"""

import json
import math
import random
import struct
import sys
from typing import Any

Point = tuple[float, float, float]

EXTENT = 1024
GROUND_CELL = 32
ROAD_RADII = (118, 84)
CUBE, WEDGE, GROUND = 0, 1, 2

dice = random.Random(7)
nodes: list[dict[str, Any]] = []
roots: list[int] = []


def ground_height(x: float, z: float) -> float:
    """Flat under the town and the bases, and ever hillier beyond."""
    away = math.hypot(x / 1.25, z)
    wildness = min(max((away - 170) / 260, 0), 1)
    hills = (
        math.sin(x / 97 + 1.3) * math.cos(z / 83) * 15
        + math.sin(x / 211 - z / 173) * 22
        + math.sin(x / 43 + z / 57) * 4
    )
    rim = max(max(abs(x), abs(z)) - 760, 0) ** 1.5 / 36
    return round((wildness**1.5 * (hills + 22) + rim) * 8) / 8


def add(name: str, at: Point, yaw: float = 0, **rest: Any) -> int:
    half = math.radians(yaw) / 2
    rotation = [0, round(math.sin(half), 6), 0, round(math.cos(half), 6)]
    node = {"name": name, "translation": [round(part, 3) for part in at], **rest}
    nodes.append(node | {"rotation": rotation} if yaw else node)
    return len(nodes) - 1


def block(at: Point, size: Point, yaw: float = 0, mesh: int = CUBE) -> int:
    """`at` is the middle of its base. A wedge rises toward +z."""
    return add("block", at, yaw, mesh=mesh, scale=list(size))


def marker(kind: str, at: Point, yaw: float = 0) -> int:
    count = sum(node["name"].startswith(kind + ".") for node in nodes)
    return add(f"{kind}.{count:03}", at, yaw)


def place(name: str, x: float, z: float, yaw: float, parts: list[int]) -> None:
    roots.append(add(name, (x, ground_height(x, z), z), yaw, children=parts))


def hall(width: float, depth: float, height: float) -> list[int]:
    """With a door in each long wall, and a ramp to its roof."""
    parts = [block((0, height, 0), (width, 0.4, depth))]
    for side in (-1, 1):
        z = side * (depth - 0.5) / 2
        parts.append(block((side * (width - 0.5) / 2, 0, 0), (0.5, height, depth)))
        parts.append(block((0, 3, z), (3, height - 3, 0.5)))
        for end in (-1, 1):
            parts.append(block((end * (width + 3) / 4, 0, z), ((width - 3) / 2, height, 0.5)))
    ramp = (width / 2 + 1.5, 0, -1.5)
    parts.append(block(ramp, (3, height + 0.4, depth - 3), mesh=WEDGE))
    parts.append(block((ramp[0], 0, depth / 2 - 1.5), (3, height + 0.4, 3)))
    return parts


def tower(height: float) -> list[int]:
    """A deck on a pillar, with a lift beside it."""
    parts = [block((0, 0, 0), (5, height - 0.4, 5)), block((0, height - 0.4, -1.5), (9, 0.4, 8))]
    parts += [block((side * 4.35, height, -1.5), (0.3, 1, 8)) for side in (-1, 1)]
    parts.append(block((0, height, -5.35), (9, 1, 0.3)))
    return parts + [marker("lift", (0, 0.1, 4.56)), marker("lift_top", (0, height, 4.56))]


def stairs(steps: int) -> list[int]:
    parts = [block((0, 0, 0.5 * step), (4, 0.25 * (step + 1), 0.5)) for step in range(steps)]
    return parts + [block((0, 0, 0.5 * steps + 2.25), (7, 0.25 * steps, 5))]


def base(team: str, side: int) -> None:
    """It faces the town, from behind a wall."""
    parts = [block((0, 0, 11), (26, 6.5, 1)), block((0, 0, -14), (44, 6.5, 1))]
    parts += [block((end * 22, 0, -6), (1, 6.5, 16)) for end in (-1, 1)]
    parts += [marker(team, (x, 0.1, z)) for x in (-12, -4, 4, 12) for z in (-8, -1)]
    parts += [marker("truck", (x, 0.1, 8)) for x in (-22, -17, 17, 22)]
    place(team + " base", side * 150, 0, -side * 90, parts)
    place("tower", side * 138, side * 34, 90 + side * 90, tower(12))
    place("tower", side * 138, -side * 34, 90 - side * 90, tower(12))


def town() -> None:
    for x, z, yaw in ((-62, 18, 25), (62, -18, 205), (-30, -38, -15), (30, 38, 165), (-22, 40, 70), (22, -40, 250)):
        place("hall", x, z, yaw, hall(20, 14, 6))
    for x, z, yaw in ((-12, 0, 90), (12, 0, 270)):
        place("tower", x, z, yaw, tower(15))
    for x, z, yaw in ((-66, -22, 40), (66, 22, 220), (0, 22, 100), (0, -22, 280)):
        place("stairs", x, z, yaw, stairs(8))
    for x, z in ((-44, -8), (44, 8), (-88, 4), (88, -4), (-2, 56), (2, -56), (-42, 4), (42, -4), (-84, -12), (84, 12)):
        crates = [block((0, 0, 0), (2.4, 1.2, 5)), block((0.4, 1.2, 0.6), (1.2, 1.1, 1.2), 20)]
        place("crates", x, z, dice.uniform(0, 180), crates)
    for x, z in ((0, 0), (-40, 16), (40, -16), (-76, -4), (76, 4), (0, 42), (0, -42)):
        roots.append(marker("goal", (x, 0, z)))
    for stop in range(16):
        turn = stop * math.tau / 16
        roots.append(marker("road", (ROAD_RADII[0] * math.cos(turn), 0, ROAD_RADII[1] * math.sin(turn))))


def wilds() -> None:
    camps = [(0, 64), (0, -64), (-70, 112), (70, -112), (70, 112), (-70, -112)]
    camps += [(x, z) for x in (-270, -150, 0, 150, 270) for z in (-215, 215)]
    camps += [(x, z) for x in (-290, 290) for z in (-80, 80)]
    for x, z in camps:
        roots.append(marker("camp", (x, ground_height(x, z), z)))
    for _ in range(70):
        turn, away = dice.uniform(0, math.tau), 190 + 620 * dice.random() ** 2
        sizes = [(dice.uniform(3, 12), dice.uniform(9, 16), dice.uniform(2, 6)) for _ in range(2)]
        ruin = [block((7 * index, -6, 0), size, dice.uniform(0, 90)) for index, size in enumerate(sizes)]
        place("ruin", 1.15 * away * math.cos(turn), away * math.sin(turn), dice.uniform(0, 360), ruin)


def ground() -> tuple[list[Point], list[int]]:
    lines = range(-EXTENT, EXTENT + 1, GROUND_CELL)
    corners = [(float(x), ground_height(x, z), float(z)) for z in lines for x in lines]
    row = len(lines)
    firsts = (z * row + x for z in range(row - 1) for x in range(row - 1))
    return corners, [first + step for first in firsts for step in (0, row, 1, 1, row, row + 1)]


def pack(meshes: list[tuple[list[Point], list[int]]]) -> bytes:
    data = b""
    views: list[dict[str, int]] = []
    accessors: list[dict[str, Any]] = []
    for corners, order in meshes:
        extremes = {key: [pick(axis) for axis in zip(*corners)] for key, pick in (("min", min), ("max", max))}
        for part, kind in (
            (b"".join(struct.pack("<3f", *corner) for corner in corners),
             {"componentType": 5126, "type": "VEC3", "count": len(corners), **extremes}),
            (struct.pack(f"<{len(order)}H", *order), {"componentType": 5123, "type": "SCALAR", "count": len(order)}),
        ):
            accessors.append({"bufferView": len(views), **kind})
            views.append({"buffer": 0, "byteOffset": len(data), "byteLength": len(part)})
            data += part + bytes(-len(part) % 4)
    primitives = [{"attributes": {"POSITION": 2 * n}, "indices": 2 * n + 1} for n in range(len(meshes))]
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "meshes": [{"primitives": [primitive]} for primitive in primitives],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data)}],
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def main() -> None:
    roots.append(add("ground", (0, 0, 0), mesh=GROUND))
    base("west", -1)
    base("east", 1)
    town()
    wilds()
    corners = [(x - 0.5, float(y), z - 0.5) for z in (0, 1) for y in (0, 1) for x in (0, 1)]
    quads = ((0, 2, 3, 1), (4, 5, 7, 6), (0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3))
    cube = [quad[index] for quad in quads for index in (0, 1, 2, 0, 2, 3)]
    wedge = [0, 6, 7, 0, 7, 1, 4, 5, 7, 4, 7, 6, 0, 4, 6, 1, 7, 5, 0, 1, 5, 0, 5, 4]
    with open(sys.argv[1], "wb") as out:
        out.write(pack([(corners, cube), (corners, wedge), ground()]))


if __name__ == "__main__":
    main()

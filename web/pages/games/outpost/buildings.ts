// All of the level but its ground. A mesh has no materials, so each piece is coloured by its size
// and its place.
import * as three from "three";
import type { Piece } from "./pieces";
import { masonry } from "./surfaces";

export interface Spawn {
    at: three.Vector3;
    colour: string;
}

const METRES_PER_TILE = 4;
/** What stands this near to a spawn is of that team's base. */
const BASE_M = 22;
const CRATE_COLOURS = ["#6f8048", "#b5683a", "#4f7f8c"];

function colourOf({ bounds }: Piece, spawns: Spawn[]): three.Color {
    const size = bounds.getSize(new three.Vector3());
    const centre = bounds.getCenter(new three.Vector3());
    const spawn = spawns.find(({ at }) => at.distanceTo(centre) < BASE_M);
    if (spawn) {
        return new three.Color("#c9c9c4").lerp(new three.Color(spawn.colour), 0.62);
    }
    if (size.y > 1.05 && size.y < 1.22 && size.length() < 8) {
        return new three.Color(CRATE_COLOURS[Math.floor(centre.length()) % CRATE_COLOURS.length]);
    }
    const isDeck = size.y < 1.5 && bounds.min.y > 2;
    return new three.Color(isDeck ? "#c8683f" : size.y > 8 ? "#b9b6ae" : "#ead3a8");
}

export function makeBuildings(pieces: Piece[], spawns: Spawn[]): three.Mesh {
    const geometry = new three.BufferGeometry().setFromPoints(
        pieces.flatMap(({ corners }) => corners),
    );
    geometry.computeVertexNormals();
    const normals = geometry.getAttribute("normal");
    const colours: number[] = [];
    const uvs: number[] = [];
    for (const piece of pieces) {
        const colour = colourOf(piece, spawns);
        for (const { x, y, z } of piece.corners) {
            const normal = new three.Vector3().fromBufferAttribute(normals, uvs.length / 2);
            const isWall = Math.abs(normal.y) < 0.5;
            const [across, up] = isWall ? [x * normal.z - z * normal.x, y] : [x, z];
            uvs.push(across / METRES_PER_TILE, up / METRES_PER_TILE);
            // Less of the sky reaches the foot of a wall.
            colours.push(...colour.clone().multiplyScalar(isWall && y < 0.1 ? 0.62 : 1));
        }
    }
    geometry.setAttribute("color", new three.Float32BufferAttribute(colours, 3));
    geometry.setAttribute("uv", new three.Float32BufferAttribute(uvs, 2));
    const material = new three.MeshLambertMaterial({
        map: masonry(),
        vertexColors: true,
        side: three.DoubleSide,
    });
    const buildings = new three.Mesh(geometry, material);
    buildings.castShadow = true;
    return buildings;
}

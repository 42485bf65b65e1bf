// Puts the level in the scene, from its triangles and markers.
import type { Client } from "@tactus/client";
import * as three from "three";
import type { Game } from "../../generated/outpost";
import { place } from "../three/space";
import { makeBuildings } from "./buildings";
import { piecesOf } from "./pieces";
import { TEAMS } from "./teams";
import { makeGround, makePlants, makeRoad } from "./terrain";

/** Returns what is solid. */
export function buildLevel(
    scene: three.Scene,
    client: Client<Game>,
    isFine: boolean,
): three.Object3D[] {
    const markers = client.markers();
    const marked = (...types: string[]) =>
        markers.filter(({ type }) => types.includes(type)).map(({ position }) => place(position));
    const spawns = TEAMS.flatMap(({ name, colour }) => marked(name).map((at) => ({ at, colour })));
    const [ground, ...others] = piecesOf(client.triangles());
    if (!ground) {
        return [];
    }
    const road = marked("road");
    const solids = [
        makeGround(ground, marked("goal", "west", "east")),
        makeBuildings(others, spawns),
    ];
    for (const mesh of road.length > 2 ? [...solids, makeRoad(road)] : solids) {
        mesh.receiveShadow = true;
        (mesh.material as three.MeshLambertMaterial).map!.anisotropy = isFine ? 8 : 1;
        scene.add(mesh);
    }
    scene.add(makePlants(ground, road, isFine));
    return solids;
}

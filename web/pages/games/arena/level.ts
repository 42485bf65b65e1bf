// The level's solids, with their light and sky.
import type { Shape } from "@tactus/client";
import * as three from "three";
import { painted } from "../three/painted";
import { boxOf } from "../three/space";

const HORIZON = "#f2a57c";
const METRES_PER_TILE = 4;

function tiles(isFine: boolean): three.Texture {
    const texture = painted(256, 256, (context) => {
        context.fillStyle = "#fff";
        context.fillRect(0, 0, 256, 256);
        context.fillStyle = "#efefef";
        context.fillRect(0, 0, 128, 128);
        context.fillRect(128, 128, 128, 128);
        context.strokeStyle = "#c4c4c4";
        context.lineWidth = 3;
        context.strokeRect(0, 0, 256, 256);
    });
    texture.wrapS = texture.wrapT = three.RepeatWrapping;
    texture.anisotropy = isFine ? 4 : 1;
    return texture;
}

function sky(): three.Mesh {
    const map = painted(2, 128, (context) => {
        const gradient = context.createLinearGradient(0, 0, 0, 128);
        gradient.addColorStop(0.05, "#1b2553");
        gradient.addColorStop(0.32, "#6b5b9a");
        gradient.addColorStop(0.48, HORIZON);
        context.fillStyle = gradient;
        context.fillRect(0, 0, 2, 128);
    });
    const material = new three.MeshBasicMaterial({ map, side: three.BackSide, fog: false });
    const dome = new three.Mesh(new three.SphereGeometry(300, 16, 12), material);
    dome.renderOrder = 1; // After the level, which hides most of it.
    return dome;
}

/** Its texture keeps one scale on every face, whatever the box's size. */
function solidGeometry(box: three.Box3): three.BufferGeometry {
    const geometry = new three.BoxGeometry(...box.getSize(new three.Vector3()).toArray());
    geometry.translate(...box.getCenter(new three.Vector3()).toArray());
    const [position, normal, uv] = ["position", "normal", "uv"].map((name) =>
        geometry.getAttribute(name),
    ) as [three.BufferAttribute, three.BufferAttribute, three.BufferAttribute];
    for (let index = 0; index < uv.count; index++) {
        const across = normal.getX(index) !== 0 ? position.getZ(index) : position.getX(index);
        const along = normal.getY(index) !== 0 ? position.getZ(index) : position.getY(index);
        uv.setXY(index, across / METRES_PER_TILE, along / METRES_PER_TILE);
    }
    return geometry;
}

export function buildLevel(scene: three.Scene, solids: Shape[], isFine: boolean): void {
    const sun = new three.DirectionalLight("#ffe0c0", 1.7);
    sun.position.set(-0.6, 0.7, 0.35);
    scene.add(sky(), sun, new three.HemisphereLight("#cfd8ff", "#8a7699", 2));
    scene.fog = new three.Fog("#a988a0", 30, 190);

    const map = tiles(isFine);
    const surface = (color: string) => new three.MeshLambertMaterial({ color, map });
    const [floor, cover, wall] = [surface("#626e96"), surface("#d98f63"), surface("#8d97bd")];
    const trim = new three.LineBasicMaterial({ color: "#1c2138" });
    for (const box of solids.map(boxOf)) {
        const geometry = solidGeometry(box);
        const material = box.max.y <= 0 ? floor : box.max.y <= 2.5 ? cover : wall;
        scene.add(new three.Mesh(geometry, material));
        scene.add(new three.LineSegments(new three.EdgesGeometry(geometry), trim));
    }
}

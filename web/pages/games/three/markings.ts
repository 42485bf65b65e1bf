// What marks a player in any game: their name, and where the server last had them.
import * as three from "three";
import { GHOST_COLOUR } from "../../play/stage";
import { painted } from "./painted";

export function nameplate(name: string): three.Sprite {
    const map = painted(256, 48, (context) => {
        Object.assign(context, { font: "600 30px system-ui", textAlign: "center", lineWidth: 5 });
        context.strokeStyle = "#10131f";
        context.strokeText(name, 128, 34, 248);
        context.fillStyle = "#fff";
        context.fillText(name, 128, 34, 248);
    });
    const sprite = new three.Sprite(new three.SpriteMaterial({ map, fog: false }));
    sprite.scale.set(2.4, 0.45, 1);
    sprite.position.y = 2.2;
    return sprite;
}

export function makeGhost(): three.Object3D {
    const material = new three.MeshBasicMaterial({
        color: GHOST_COLOUR,
        transparent: true,
        opacity: 0.3,
        depthWrite: false,
    });
    const ghost = new three.Mesh(new three.CapsuleGeometry(0.36, 1.08, 4, 10), material);
    ghost.position.y = 0.9;
    return new three.Group().add(ghost);
}

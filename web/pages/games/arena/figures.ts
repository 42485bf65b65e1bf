// The things that stand in the arena. Each faces along -z, with its feet at the origin.
import * as three from "three";
import { nameplate } from "../three/markings";

type Triple = [number, number, number];

function block(material: three.Material, size: Triple, at: Triple): three.Mesh {
    const mesh = new three.Mesh(new three.BoxGeometry(...size), material);
    mesh.position.set(...at);
    return mesh;
}

const matte = (color: string) => new three.MeshLambertMaterial({ color });
const glowing = (color: string) => new three.MeshBasicMaterial({ color });

export function makePlayer(colour: string, name: string): three.Object3D {
    const [suit, dark] = [matte(colour), matte("#232840")];
    const head = new three.Mesh(new three.SphereGeometry(0.2, 12, 8), suit);
    head.position.y = 1.62;
    const arms = new three.Group().add(block(dark, [0.12, 0.14, 0.8], [0.26, 0, -0.35]));
    arms.name = "arms";
    arms.position.y = 1.2;
    const shade = new three.MeshBasicMaterial({ color: "#000", transparent: true, opacity: 0.3 });
    const shadow = new three.Mesh(new three.CircleGeometry(0.5, 12), shade);
    shadow.rotateX(-Math.PI / 2).position.y = 0.02;
    return new three.Group().add(
        block(suit, [0.64, 0.7, 0.4], [0, 1.08, 0]),
        block(dark, [0.24, 0.74, 0.3], [-0.16, 0.37, 0]),
        block(dark, [0.24, 0.74, 0.3], [0.16, 0.37, 0]),
        block(glowing("#e8fbff"), [0.28, 0.08, 0.1], [0, 1.64, -0.16]),
        head,
        arms,
        shadow,
        nameplate(name),
    );
}

export function makePickup(isHealth: boolean): three.Object3D {
    const glow = glowing(isHealth ? "#57e389" : "#ffd166");
    const parts = isHealth
        ? [block(glow, [0.6, 0.2, 0.2], [0, 0, 0]), block(glow, [0.2, 0.6, 0.2], [0, 0, 0])]
        : [-0.2, 0, 0.2].map((x) => block(glow, [0.12, 0.5, 0.12], [x, 0, 0]));
    return new three.Group().add(...parts);
}

/** The player's own, which hangs from the camera. */
export function makeRifle(): three.Object3D {
    const steel = matte("#39415f");
    const rifle = new three.Group().add(
        block(steel, [0.06, 0.08, 0.36], [0, 0, 0]),
        block(matte("#1b2033"), [0.03, 0.03, 0.26], [0, 0.012, -0.3]),
        block(steel, [0.045, 0.12, 0.06], [0, -0.08, 0.06]),
        block(glowing("#5cc8ff"), [0.064, 0.008, 0.2], [0, 0.018, -0.04]),
    );
    rifle.scale.setScalar(0.6);
    rifle.position.set(0.2, -0.17, -0.45);
    return rifle;
}

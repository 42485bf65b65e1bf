// The things that stand in the arena. Each faces along -z, with its feet at the origin.
import * as three from "three";
import { GHOST_COLOUR } from "../../play/stage";
import { painted } from "./level";

type Triple = [number, number, number];

function block(material: three.Material, size: Triple, at: Triple): three.Mesh {
    const mesh = new three.Mesh(new three.BoxGeometry(...size), material);
    mesh.position.set(...at);
    return mesh;
}

const matte = (color: string) => new three.MeshLambertMaterial({ color });
const glowing = (color: string) => new three.MeshBasicMaterial({ color });

function nameplate(name: string): three.Sprite {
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

/** Takes it out of the scene, and frees what the graphics card holds of it. */
export function discard(figure: three.Object3D): void {
    figure.removeFromParent().traverse((part) => {
        const { geometry, material } = part as Partial<three.Mesh<never, three.SpriteMaterial>>;
        if (!(part instanceof three.Sprite)) {
            (geometry as three.BufferGeometry | undefined)?.dispose();
        }
        material?.map?.dispose();
        material?.dispose();
    });
}

/** A figure for each entity, for as long as it is asked for at every frame. */
export class Cast {
    private readonly figures = new Map<number, three.Object3D>();
    private readonly used = new Set<number>();

    constructor(private readonly scene: three.Scene) {}

    get(id: number, make: () => three.Object3D): three.Object3D {
        this.used.add(id);
        if (!this.figures.has(id)) {
            const figure = make();
            this.figures.set(id, figure);
            this.scene.add(figure);
        }
        return this.figures.get(id)!;
    }

    dismissUnused(): void {
        for (const [id, figure] of this.figures) {
            if (!this.used.has(id)) {
                discard(figure);
                this.figures.delete(id);
            }
        }
        this.used.clear();
    }
}

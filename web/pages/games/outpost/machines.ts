// The figures of trucks, lifts and grenades. Each faces along -z.
import * as three from "three";
import { ball, box, coloured, groundShadow, model, pair } from "./modelling";

const [PAINT, FRAME, RUBBER, WARNING] = ["#77814a", "#30343a", "#1d1f22", "#f2c230"];
const WHEEL_RADIUS_M = 0.5;

function makeWheel(x: number, z: number): three.Object3D {
    const disc = (colour: string, radius: number, width: number) =>
        coloured(colour, new three.CylinderGeometry(radius, radius, width, 12), [0, 0, 0]).rotateZ(
            Math.PI / 2,
        );
    const wheel = model(
        disc(RUBBER, WHEEL_RADIUS_M, 0.38),
        disc("#a9ab9c", 0.27, 0.4),
        box(FRAME, [0.42, 0.46, 0.08], [0, 0, 0]),
        box(FRAME, [0.42, 0.08, 0.46], [0, 0, 0]),
    );
    wheel.position.set(x, WHEEL_RADIUS_M, z);
    return wheel;
}

export class TruckFigure extends three.Group {
    /** In metres a second, and less than zero in reverse. */
    speed = 0;
    private readonly wheels = [-1.05, 1.05].flatMap((x) => [
        makeWheel(x, -1.35),
        makeWheel(x, 1.3),
    ]);
    private lastPosition?: three.Vector3;

    constructor() {
        super();
        const body = model(
            box(FRAME, [1.6, 0.3, 4], [0, 0.55, 0]),
            box(PAINT, [2, 0.25, 4.1], [0, 0.8, 0]),
            box("#5c5138", [1.9, 0.2, 1.9], [0, 1, 1.1]),
            box(PAINT, [1.7, 0.42, 0.9], [0, 1.12, -1.62]),
            box(PAINT, [2.1, 0.45, 0.08], [0, 1.15, 2.06]),
            pair((side) => box(PAINT, [0.08, 0.45, 3.2], [1.02 * side, 1.15, 0.46])),
            pair((side) => box("#5f683a", [0.44, 0.08, 1.25], [1.08 * side, 1.07, -1.42])),
            pair((side) => box("#5f683a", [0.3, 0.08, 1.25], [1.15 * side, 1.07, 1.3])),
            box(FRAME, [1, 0.34, 0.05], [0, 1.08, -2.08]),
            box(FRAME, [2.1, 0.16, 0.2], [0, 0.66, -2.1]),
            pair((side) => box("#fff6cf", [0.22, 0.18, 0.06], [0.68 * side, 1.14, -2.08])),
            pair((side) => box("#e0301e", [0.2, 0.12, 0.04], [0.85 * side, 1.2, 2.11])),
            pair((side) => box("#463a2c", [0.6, 0.65, 0.12], [0.5 * side, 1.25, -0.2])),
            pair((side) => box(FRAME, [0.06, 0.45, 0.06], [0.95 * side, 1.5, -1.2])),
            box(FRAME, [1.96, 0.05, 0.06], [0, 1.72, -1.2]),
            pair((side) => box(FRAME, [0.08, 1.3, 0.08], [0.98 * side, 1.6, 0.1])),
            box(FRAME, [2.04, 0.08, 0.08], [0, 2.25, 0.1]),
        );
        this.add(body, groundShadow(2.2, 3.4), ...this.wheels);
    }

    /** Call it once it is in its new pose. */
    roll(seconds: number): void {
        const moved = this.position.clone().sub(this.lastPosition ?? this.position);
        const ahead = -moved.clampLength(0, 6).dot(this.getWorldDirection(new three.Vector3()));
        this.lastPosition = this.position.clone();
        this.speed = three.MathUtils.damp(this.speed, ahead / (seconds || 1), 8, seconds);
        for (const wheel of this.wheels) {
            wheel.rotation.x -= ahead / WHEEL_RADIUS_M;
        }
    }
}

export function makeLift(): three.Object3D {
    return model(
        box("#6d737c", [3.7, 0.3, 3.7], [0, -0.15, 0]),
        pair((side) => box(WARNING, [0.15, 0.32, 4], [1.925 * side, -0.15, 0])),
        pair((side) => box(WARNING, [3.7, 0.32, 0.15], [0, -0.15, 1.925 * side])),
        box(FRAME, [2.6, 0.25, 2.6], [0, -0.42, 0]),
    );
}

export function makeGrenade(): three.Object3D {
    return model(
        ball("#3b4a2a", [0.12, 0.14, 0.12], [0, 0, 0]),
        box("#ff5a2a", [0.08, 0.08, 0.08], [0, 0.16, 0]),
    );
}

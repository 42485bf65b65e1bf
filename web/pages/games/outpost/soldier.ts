// A soldier's figure, and the rifle. Each faces along -z.
import * as three from "three";
import type { Soldier } from "../../generated/outpost";
import { nameplate } from "../three/markings";
import { ball, box, fuse, groundShadow, model, pair } from "./modelling";

const [CLOTH, WEBBING, STEEL, SKIN] = ["#4a4f48", "#2b2f31", "#59616e", "#d9a57e"];
const THIGH_M = 0.44;
const NAMELESS_M = 11;
const { damp, degToRad } = three.MathUtils;

function rifle(colour: string): three.BufferGeometry {
    return fuse(
        box(STEEL, [0.055, 0.08, 0.36], [0, 0, 0]),
        box("#8a7a58", [0.062, 0.062, 0.22], [0, 0.002, -0.28]),
        box(WEBBING, [0.022, 0.022, 0.22], [0, 0.01, -0.48]),
        box(WEBBING, [0.008, 0.04, 0.012], [0, 0.04, -0.53]),
        box(WEBBING, [0.026, 0.012, 0.4], [0, 0.044, -0.08]),
        pair((side) => box(WEBBING, [0.006, 0.036, 0.02], [0.014 * side, 0.064, 0.06])),
        box(WEBBING, [0.04, 0.16, 0.07], [0, -0.11, -0.06]),
        box("#8a7a58", [0.045, 0.09, 0.2], [0, -0.02, 0.27]),
        box(colour, [0.058, 0.014, 0.2], [0, 0.012, 0]),
    );
}

/** The player's own, with the arm that holds it. It hangs from the camera. */
export function makeHeldRifle(colour: string): three.Object3D {
    const arm = fuse(
        box(WEBBING, [0.085, 0.07, 0.11], [0, 0, 0]),
        box(CLOTH, [0.08, 0.075, 0.7], [0, 0, 0.4]),
        box(colour, [0.088, 0.083, 0.06], [0, 0, 0.14]),
    );
    const held = model(
        rifle(colour),
        arm.rotateX(0.5).rotateY(-0.55).translate(-0.01, -0.05, -0.28),
    );
    held.scale.setScalar(0.5);
    held.position.set(0.15, -0.13, -0.32);
    return held;
}

export class SoldierFigure extends three.Group {
    private readonly hips = new three.Group();
    private readonly chest: three.Object3D;
    private readonly arms: three.Object3D;
    private readonly legs: { thigh: three.Object3D; shin: three.Object3D }[];
    private readonly shadow = groundShadow(0.7, 0.7);
    /** Relative to what it rides, so that a ride is not taken for a run. */
    private readonly lastPosition = new three.Vector3();
    private readonly plate?: three.Object3D;
    private crouch = 0;
    private pace = 0;
    private stride = 0;

    /** Only a teammate is given a name. */
    constructor(colour: string, name?: string) {
        super();
        this.chest = model(
            box(colour, [0.46, 0.58, 0.27], [0, 0.29, 0]),
            box(WEBBING, [0.48, 0.09, 0.3], [0, 0.02, 0]),
            box(CLOTH, [0.34, 0.26, 0.08], [0, 0.28, -0.16]),
            box(CLOTH, [0.32, 0.38, 0.16], [0, 0.34, 0.2]),
            ball(SKIN, [0.13, 0.15, 0.13], [0, 0.7, -0.01]),
            ball(colour, [0.18, 0.13, 0.19], [0, 0.8, 0.01]),
            box("#14202b", [0.22, 0.06, 0.06], [0, 0.73, -0.12]),
        );
        this.arms = model(
            pair((side) => ball(colour, [0.11, 0.11, 0.12], [0.28 * side, 0, 0])),
            box(CLOTH, [0.11, 0.12, 0.36], [0, 0, -0.18]).rotateY(0.35).translate(0.28, -0.08, 0),
            box(CLOTH, [0.11, 0.12, 0.6], [0, 0, -0.3]).rotateY(-0.7).translate(-0.28, -0.08, 0),
            rifle(colour).translate(0.14, 0, -0.36),
        );
        this.arms.position.y = 0.48;
        this.legs = [-1, 1].map((side) => {
            const thigh = model(box(CLOTH, [0.19, THIGH_M, 0.21], [0, -THIGH_M / 2, 0]));
            const shin = model(
                box(CLOTH, [0.16, 0.34, 0.18], [0, -0.15, 0]),
                box(WEBBING, [0.17, 0.13, 0.28], [0, -0.375, -0.04]),
            );
            thigh.position.x = 0.12 * side;
            shin.position.y = -THIGH_M;
            this.hips.add(thigh.add(shin));
            return { thigh, shin };
        });
        this.add(this.hips.add(this.chest.add(this.arms)), this.shadow);
        if (name !== undefined) {
            this.plate = nameplate(name);
            this.add(this.plate);
        }
    }

    /** From close by, a name would hide what is ahead. */
    showNameTo(camera: three.Camera): void {
        if (this.plate) {
            this.plate.visible = this.position.distanceTo(camera.position) > NAMELESS_M;
        }
    }

    act({ position, crouched, pitch, truck_seat }: Soldier, seconds: number): void {
        const moved = Math.hypot(
            position.x - this.lastPosition.x,
            position.z - this.lastPosition.z,
        );
        this.lastPosition.copy(position);
        this.pace = damp(this.pace, Math.min(moved / (5 * seconds || 1), 1), 10, seconds);
        this.crouch = damp(this.crouch, Number(crouched), 14, seconds);
        this.stride += 1.7 * Math.min(moved, 1);

        const bend = 1.25 * this.crouch;
        this.hips.position.y = 2 * THIGH_M * Math.cos(bend);
        this.chest.rotation.x = -0.3 * this.crouch - 0.12 * this.pace;
        this.arms.rotation.x = degToRad(pitch) - this.chest.rotation.x;
        this.legs.forEach(({ thigh, shin }, index) => {
            const phase = this.stride + index * Math.PI;
            thigh.rotation.x = bend + 0.7 * this.pace * Math.sin(phase);
            shin.rotation.x = -2 * bend - this.pace * Math.max(Math.cos(phase), 0);
        });
        this.shadow.visible = truck_seat === 0;
    }
}

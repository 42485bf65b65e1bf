// All the raiders, in one call to draw.
import type { Entity } from "@tactus/client";
import * as three from "three";
import type { Raider } from "../../generated/outpost";
import { place } from "../three/space";
import { ball, box, cone, fuse, groundShadow, pair, tinted } from "./modelling";

/** The capacity of their kind. */
const MOST_RAIDERS = 200;
const [HIDE, SHELL, BONE] = ["#6a3f8f", "#352447", "#eadfc4"];

function raiderShape(): three.BufferGeometry {
    return fuse(
        ball(HIDE, [0.42, 0.5, 0.38], [0, 1.05, 0]),
        ball(SHELL, [0.46, 0.3, 0.4], [0, 1.35, 0.05]),
        ball(HIDE, [0.21, 0.2, 0.24], [0, 1.45, -0.36]),
        pair((side) => box("#eaff5a", [0.09, 0.06, 0.06], [0.09 * side, 1.49, -0.57])),
        pair((side) => cone(BONE, 0.07, 0.4, [0.17 * side, 1.75, -0.32])),
        pair((side) =>
            box(HIDE, [0.16, 0.7, 0.18], [0, -0.35, 0])
                .rotateX(0.6)
                .translate(0.48 * side, 1.3, -0.05),
        ),
        pair((side) =>
            cone(BONE, 0.08, 0.4, [0, 0, 0])
                .rotateX(-2)
                .translate(0.48 * side, 0.66, -0.58),
        ),
        pair((side) => box(SHELL, [0.2, 0.72, 0.24], [0.2 * side, 0.36, 0.05])),
    );
}

export class Raiders {
    private readonly bodies = new three.InstancedMesh(raiderShape(), tinted(), MOST_RAIDERS);
    private readonly shadows: three.InstancedMesh;

    constructor(scene: three.Scene) {
        const { geometry, material } = groundShadow(0.9, 0.9);
        this.shadows = new three.InstancedMesh(geometry, material, MOST_RAIDERS);
        this.bodies.frustumCulled = this.shadows.frustumCulled = false;
        scene.add(this.bodies, this.shadows);
    }

    draw(raiders: Entity<Raider>[], age: number): void {
        const living = raiders.filter(({ state }) => state.alive).slice(0, MOST_RAIDERS);
        const figure = new three.Object3D();
        living.forEach(({ id, state }, index) => {
            const sway = Math.sin(8 * age + id);
            figure.position.copy(place(state.position));
            figure.rotation.set(0, 0, 0);
            figure.updateMatrix();
            this.shadows.setMatrixAt(index, figure.matrix);
            figure.position.y += 0.08 * Math.abs(sway);
            figure.rotation.set(0, 0.15 * sway - three.MathUtils.degToRad(state.yaw), 0.08 * sway);
            figure.updateMatrix();
            this.bodies.setMatrixAt(index, figure.matrix);
        });
        for (const mesh of [this.bodies, this.shadows]) {
            mesh.count = living.length;
            mesh.instanceMatrix.needsUpdate = true;
        }
    }
}

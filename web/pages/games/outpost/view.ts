// The camera: at the soldier's eyes, behind the truck that they drive, or over where they fell.
import type { Entity } from "@tactus/client";
import * as three from "three";
import type { Soldier } from "../../generated/outpost";
import type { Aim } from "../three/aim";
import { type ScenePose, eyeHeight, facing, yawOf } from "./poses";
import { FARTHEST_M } from "./sky";
import { makeHeldRifle } from "./soldier";
import { teamOf } from "./teams";

const CHASE_M = 8;
const CHASE_PITCH = -14;
const FALLEN_PITCH = -30;
/** A blast farther away than this does not shake the camera. */
const SHAKE_M = 25;
const { clamp, damp, euclideanModulo } = three.MathUtils;

export class View {
    readonly camera = new three.PerspectiveCamera(72, 1, 0.15, FARTHEST_M);
    isChasing = false;
    private rifle?: three.Object3D;
    private wasAlive = false;
    private eye = 0;
    private recoil = 0;
    private shake = 0;

    constructor(
        private readonly aim: Aim,
        private readonly solids: three.Object3D[],
        private readonly isSpectator: boolean,
    ) {
        // Over the middle of the level, until there is someone to follow.
        this.camera.position.set(0, 45, 110);
        this.camera.lookAt(0, 0, 0);
    }

    follow(soldier: Entity<Soldier>, pose: ScenePose, seconds: number): void {
        const { state } = soldier;
        const wasChasing = this.isChasing;
        this.isChasing = state.truck_seat === 1;
        if (this.isChasing) {
            this.chase(pose, seconds);
        } else if (!state.alive) {
            this.aim.pitch = damp(this.aim.pitch, FALLEN_PITCH, 4, seconds);
            this.lookAt(pose.position.clone().setY(pose.position.y + 2), this.aim.pitch);
        } else {
            if (this.isSpectator || wasChasing || !this.wasAlive) {
                this.aim.yaw = yawOf(pose);
                this.aim.pitch = this.isSpectator ? state.pitch : 0;
            }
            this.eye = damp(this.eye, eyeHeight(state), 16, seconds);
            this.camera.position.set(0, this.eye, 0).applyQuaternion(pose.quaternion);
            this.camera.position.add(pose.position);
            this.camera.quaternion.copy(facing(this.aim.yaw, this.aim.pitch));
        }
        this.wasAlive = state.alive;

        // Only a roll, so that the crosshair stays where the shot will go.
        this.shake = Math.max(this.shake - 2 * seconds, 0);
        this.camera.rotateZ(0.04 * this.shake * Math.sin(40 * this.shake));

        if (this.rifle?.name !== teamOf(soldier).name) {
            this.rifle = makeHeldRifle(teamOf(soldier).colour);
            this.rifle.name = teamOf(soldier).name;
            this.camera.clear().add(this.rifle);
        }
        this.recoil = Math.max(this.recoil - 7 * seconds, 0);
        this.rifle.visible = state.alive && !this.isChasing;
        this.rifle.position.z = -0.32 + 0.04 * this.recoil;
        this.rifle.rotation.x = 0.06 * this.recoil;
    }

    /** Kicks the rifle, and gives the place of its muzzle. */
    fire(): three.Vector3 {
        this.recoil = 1;
        return (this.rifle ?? this.camera).localToWorld(new three.Vector3(0, 0, -0.6));
    }

    feelBlast(at: three.Vector3): void {
        this.shake = Math.max(this.shake, 1 - at.distanceTo(this.camera.position) / SHAKE_M);
    }

    /** The mouse looks around, and the view drifts back to where the truck is heading. */
    private chase(driver: ScenePose, seconds: number): void {
        const { aim } = this;
        const offBy = euclideanModulo(yawOf(driver) - aim.yaw + 180, 360) - 180;
        aim.yaw = damp(aim.yaw, aim.yaw + offBy, 3, seconds);
        aim.pitch = damp(clamp(aim.pitch, -45, 20), 0, 2, seconds);
        const pivot = new three.Vector3(-0.5, 2, 0).applyQuaternion(driver.quaternion);
        this.lookAt(pivot.add(driver.position), aim.pitch + CHASE_PITCH);
    }

    /** From as far back as the level allows. */
    private lookAt(pivot: three.Vector3, pitch: number): void {
        const { camera } = this;
        camera.quaternion.copy(facing(this.aim.yaw, pitch));
        const back = new three.Vector3(0, 0, 1).applyQuaternion(camera.quaternion);
        const [wall] = new three.Raycaster(pivot, back, 0, CHASE_M).intersectObjects(this.solids);
        camera.position.copy(pivot).addScaledVector(back, (wall?.distance ?? CHASE_M) - 0.4);
    }
}

// Where entities are in the scene, through whatever they ride.
import type { Client, Entity } from "@tactus/client";
import * as three from "three";
import type { Game, Soldier } from "../../generated/outpost";
import type { StageParts } from "../../play/stage";
import { place, turn } from "../three/space";

export interface ScenePose {
    position: three.Vector3;
    quaternion: three.Quaternion;
}

const { degToRad, radToDeg } = three.MathUtils;

/** In metres above the feet. These follow the game's `Soldier::eye`. */
export function eyeHeight({ crouched }: Soldier): number {
    return (crouched ? 1.2 : 1.8) - 0.18;
}

/** In the game's degrees. */
export function yawOf({ quaternion }: ScenePose): number {
    const ahead = new three.Vector3(0, 0, -1).applyQuaternion(quaternion);
    return radToDeg(Math.atan2(ahead.x, -ahead.z));
}

export function facing(yaw: number, pitch = 0): three.Quaternion {
    const angles = new three.Euler(degToRad(pitch), -degToRad(yaw), 0, "YXZ");
    return new three.Quaternion().setFromEuler(angles);
}

export function eyeOf(soldier: Soldier, { position, quaternion }: ScenePose): three.Vector3 {
    return new three.Vector3(0, eyeHeight(soldier), 0).applyQuaternion(quaternion).add(position);
}

/** Of a truck, a lift or a soldier, as the server last had it. */
export function confirmedPose(client: Client<Game>, id: number): ScenePose | undefined {
    const truck = client.confirmed("truck", id)?.state;
    if (truck) {
        return { position: place(truck.position), quaternion: turn(truck.rotation) };
    }
    const state = (client.confirmed("soldier", id) ?? client.confirmed("lift", id))?.state;
    if (!state) {
        return undefined;
    }
    const pose = { position: place(state.position), quaternion: facing(state.yaw) };
    const parent = "rides" in state && state.rides ? confirmedPose(client, state.rides) : undefined;
    if (parent) {
        pose.position.applyQuaternion(parent.quaternion).add(parent.position);
        pose.quaternion.premultiply(parent.quaternion);
    }
    return pose;
}

/** With prediction off, the player's own are shown as the server last had them. */
export function shownPose(
    { client, lens }: StageParts<Game>,
    { id, owner }: Entity<unknown>,
): ScenePose | undefined {
    if (!lens.predicts && !client.isSpectator && owner === client.seat) {
        return confirmedPose(client, id);
    }
    const pose = client.pose(id);
    return pose && { position: place(pose.position), quaternion: turn(pose.rotation) };
}

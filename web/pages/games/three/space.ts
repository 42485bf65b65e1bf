// From a game's space to that of three.js.
import type { Pose, Shape, Vector } from "@tactus/client";
import * as three from "three";

/** The game's z runs the other way from three.js's. */
export function place({ x, y, z }: Vector): three.Vector3 {
    return new three.Vector3(x, y, -z);
}

export function turn({ x, y, z, w }: Pose["rotation"]): three.Quaternion {
    return new three.Quaternion(-x, -y, z, w).normalize();
}

export function boxOf({ from, to }: Shape): three.Box3 {
    return new three.Box3().setFromPoints([place(from), place(to)]);
}

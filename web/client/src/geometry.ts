// Poses, exact hitboxes and queries of the level, to and from the C API's structs.
import type { GameModule } from "./module";
import type { Quat, Vector } from "./types";

export interface Pose {
    position: Vector;
    rotation: Quat;
}

/**
 * All within `radius` of a box, in that pose. A sphere's box is a point, and a capsule's a line
 * along its y axis.
 */
export interface TurnedHitbox {
    pose: Pose;
    halfSize: Vector;
    radius: number;
    part: number;
}

/** All within `radius` of the line between two points. */
export interface Capsule {
    from: Vector;
    to: Vector;
    radius: number;
}

/** Where a ray or a moving capsule first met the level. */
export interface Contact {
    distance: number;
    point: Vector;
    normal: Vector;
}

/** An upright capsule that only this client walks. Its sizes are a person's by default. */
export interface Character {
    feet: Vector;
    /** Set it, with gravity. A walk takes away what is blocked. */
    velocity: Vector;
    wantsToCrouch?: boolean;
    isCrouched?: boolean;
    isGrounded?: boolean;
    radius?: number;
    height?: number;
    crouchedHeight?: number;
    stepHeight?: number;
    /** In degrees. */
    steepest?: number;
}

// Where the members of the C API's structs are.
export const POSE = { rotation: 12, w: 24, whole: 28 };
export const TURNED_HITBOX = { halfSize: 28, radius: 40, part: 44, whole: 48 };
const VECTOR_BYTES = 12;
const CAPSULE_BYTES = 28;
const CONTACT = { point: 4, normal: 16, whole: 28 };
const CHARACTER = {
    feet: 20,
    velocity: 32,
    wantsToCrouch: 44,
    isCrouched: 48,
    isGrounded: 52,
    whole: 56,
};

export function vectorAt(view: DataView, offset: number): Vector {
    const axis = (index: number) => view.getFloat32(offset + 4 * index, true);
    return { x: axis(0), y: axis(1), z: axis(2) };
}

export function poseIn(view: DataView): Pose {
    const rotation = { ...vectorAt(view, POSE.rotation), w: view.getFloat32(POSE.w, true) };
    return { position: vectorAt(view, 0), rotation };
}

export function turnedHitboxIn(view: DataView): TurnedHitbox {
    return {
        pose: poseIn(view),
        halfSize: vectorAt(view, TURNED_HITBOX.halfSize),
        radius: view.getFloat32(TURNED_HITBOX.radius, true),
        part: view.getInt32(TURNED_HITBOX.part, true),
    };
}

const axesOf = ({ x, y, z }: Vector) => [x, y, z];
const partsOf = ({ from, to, radius }: Capsule) => [...axesOf(from), ...axesOf(to), radius];

/** The address of those numbers as floats, with room for a call's answer after them. */
function lendFloats(module: GameModule, numbers: number[], answerBytes = 0): number {
    const address = module.scratch(4 * numbers.length + answerBytes);
    new Float32Array(module.api.memory.buffer, address, numbers.length).set(numbers);
    return address;
}

function contactIn(view: DataView): Contact {
    return {
        distance: view.getFloat32(0, true),
        point: vectorAt(view, CONTACT.point),
        normal: vectorAt(view, CONTACT.normal),
    };
}

export function raycast(
    module: GameModule,
    handle: number,
    origin: Vector,
    direction: Vector,
    range: number,
): Contact | undefined {
    const ray = lendFloats(module, [...axesOf(origin), ...axesOf(direction)], CONTACT.whole);
    const out = ray + 2 * VECTOR_BYTES;
    const meets = module.api.tactus_client_raycast(handle, ray, ray + VECTOR_BYTES, range, out);
    return meets ? contactIn(module.view(out)) : undefined;
}

export function sweep(
    module: GameModule,
    handle: number,
    capsule: Capsule,
    displacement: Vector,
): Contact | undefined {
    const shape = lendFloats(module, [...partsOf(capsule), ...axesOf(displacement)], CONTACT.whole);
    const out = shape + CAPSULE_BYTES + VECTOR_BYTES;
    const meets = module.api.tactus_client_sweep(handle, shape, shape + CAPSULE_BYTES, out);
    return meets ? contactIn(module.view(out)) : undefined;
}

export function overlaps(module: GameModule, handle: number, capsule: Capsule): boolean {
    return module.api.tactus_client_overlaps(handle, lendFloats(module, partsOf(capsule))) !== 0;
}

export function walk(
    module: GameModule,
    handle: number,
    character: Character,
    seconds: number,
): boolean {
    const {
        radius = 0.4,
        height = 1.8,
        crouchedHeight = 1.2,
        stepHeight = 0.4,
        steepest = 46,
    } = character;
    const sizes = [radius, height, crouchedHeight, stepHeight, steepest];
    const motion = [...axesOf(character.feet), ...axesOf(character.velocity)];
    const address = lendFloats(
        module,
        [...sizes, ...motion],
        CHARACTER.whole - CHARACTER.wantsToCrouch,
    );
    for (const flag of ["wantsToCrouch", "isCrouched", "isGrounded"] as const) {
        module.view(address).setInt32(CHARACTER[flag], character[flag] ? 1 : 0, true);
    }
    if (!module.api.tactus_client_walk(handle, address, seconds)) {
        return false;
    }
    const view = module.view(address);
    character.feet = vectorAt(view, CHARACTER.feet);
    character.velocity = vectorAt(view, CHARACTER.velocity);
    character.isCrouched = view.getInt32(CHARACTER.isCrouched, true) !== 0;
    character.isGrounded = view.getInt32(CHARACTER.isGrounded, true) !== 0;
    return true;
}

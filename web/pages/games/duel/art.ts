// How duel's stage and fighters look.
import type { Fighter } from "../../generated/duel";
import type { SideView } from "../side_view";

export const BODY = { halfWidth: 0.35, height: 1.8 };
const NAME_PIXELS = { wide: 70, high: 16 };

/** Forward of the fighter's feet, and up. */
type Joint = [number, number];
type Pose = Record<"head" | "neck" | "hip" | "elbow" | "fist" | "knee" | "foot", Joint>;

const READY: Pose = {
    head: [0.06, 1.6],
    neck: [0.03, 1.34],
    hip: [0, 0.8],
    elbow: [0.26, 1.08],
    fist: [0.44, 1.32],
    knee: [0.24, 0.46],
    foot: [0.26, 0.08],
};

/** By the game's Stance: ready, guarding, punching, kicking, casting, reeling, down. */
const POSES: Partial<Pose>[] = [
    {},
    { head: [-0.04, 1.5], neck: [-0.04, 1.26], elbow: [0.3, 1.1], fist: [0.3, 1.56] },
    { head: [0.22, 1.56], neck: [0.16, 1.32], elbow: [0.6, 1.28], fist: [1.02, 1.26] },
    { head: [-0.26, 1.56], neck: [-0.18, 1.32], knee: [0.66, 1], foot: [1.38, 1.2] },
    { neck: [0.12, 1.32], head: [0.16, 1.57], elbow: [0.42, 1.16], fist: [0.72, 1.2] },
    { head: [-0.4, 1.5], neck: [-0.26, 1.3], elbow: [0.05, 1.2], fist: [0.2, 1.55] },
    {
        head: [-1.05, 0.22],
        neck: [-0.78, 0.16],
        hip: [-0.25, 0.16],
        elbow: [-0.6, 0.36],
        fist: [-0.36, 0.3],
        knee: [0.1, 0.36],
        foot: [0.4, 0.1],
    },
];
const Stance = { guarding: 1, punching: 2, casting: 4, reeling: 5 };
/** An attack reaches out over this many steps before it lands. */
const REACHING_STEPS = 6;

export function drawDojo(view: SideView, stageWidth: number): void {
    view.sky("#1b1440", "#8a3a66", "#ff9a62", "#2a1838");
    view.disc("#ffd9a0", 0, 3.1, 2.3);
    view.hills("#7c3a5e", -0.3, 1.8, 0.4);
    view.hills("#46244c", -1.4, 1.2, 0.1);
    const half = stageWidth / 2;
    view.box("#1d1430", view.left, view.bottom, view.width, -view.bottom - 0.3);
    view.box("#5b3a3f", -half - 0.6, -0.6, stageWidth + 1.2, 0.6);
    view.box("#d9a273", -half - 0.6, -0.14, stageWidth + 1.2, 0.14);
    for (const x of [-half - 0.25, half + 0.25]) {
        view.box("#b8323f", x - 0.16, 0, 0.32, 3.6);
        view.box("#1d1430", x - 0.55, 3.6, 1.1, 0.2, 0.06);
        view.disc("#ffe28a", x, 4.1, 0.24);
    }
}

export function drawFighter(
    view: SideView,
    fighter: Fighter,
    colour: string,
    step: number,
    healthShare: number,
): void {
    const { position, facing, stance } = fighter;
    const isAttacking = stance >= Stance.punching && stance <= Stance.casting;
    const early = (fighter.lands_at - step) / REACHING_STEPS;
    const late = (step - fighter.lands_at) / Math.max(fighter.free_at - fighter.lands_at, 1);
    const weight = isAttacking ? Math.max(1 - Math.max(early, late * late), 0) : 1;
    const at = ([forward, up]: Joint): Joint => [position.x + forward * facing, position.y + up];
    const joint = (name: keyof Pose): Joint => {
        const [rest, posed] = [READY[name], POSES[stance]?.[name] ?? READY[name]];
        const blend = (axis: 0 | 1) => rest[axis] + (posed[axis] - rest[axis]) * weight;
        return at([blend(0), blend(1)]);
    };

    const suit = stance === Stance.reeling ? "#fff" : colour;
    const stride = 0.1 * Math.sin(5 * position.x);
    view.box("#0004", position.x - 0.5, -0.08, 1, 0.1, 0.05);
    view.line("#2a2140", 0.22, joint("hip"), at([-0.1, 0.42]), at([-0.32 + stride, 0.08]));
    view.line("#3a2f58", 0.22, joint("hip"), joint("knee"), joint("foot"));
    view.line(suit, 0.4, joint("hip"), joint("neck"));
    view.disc("#ffd9b8", ...joint("head"), 0.2);
    view.line(suit, 0.17, joint("neck"), joint("elbow"), joint("fist"));
    view.disc("#f4f7ff", ...joint("fist"), 0.12);
    if (stance === Stance.guarding) {
        view.line("#9fe4ffaa", 0.08, at([0.45, 0.3]), at([0.6, 1]), at([0.45, 1.8]));
    }
    view.box("#10131f", position.x - 0.5, position.y + 2.05, 1, 0.1);
    view.box(colour, position.x - 0.5, position.y + 2.05, healthShare, 0.1);
}

/** Each is put a line above those that it would be written over. */
export function drawNames(view: SideView, fighters: Fighter[]): void {
    const [wide, high] = [NAME_PIXELS.wide / view.scale, NAME_PIXELS.high / view.scale];
    const placed: { x: number; y: number }[] = [];
    for (const { name, position } of fighters) {
        const at = { x: position.x, y: position.y + 2.28 };
        while (
            placed.some(({ x, y }) => Math.abs(x - at.x) < wide && Math.abs(y - at.y) < 0.99 * high)
        ) {
            at.y += high;
        }
        placed.push(at);
        view.label(name, at.x, at.y);
    }
}

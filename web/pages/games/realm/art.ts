// How realm's things look.
import type { Marker, Shape } from "@tactus/client";
import type { Hero, Mob, Sign } from "../../generated/realm";
import type { SideView } from "../side_view";

export const HERO = { halfWidth: 0.35, height: 1.4 };
const EARTH = "#6b4a3a";
const GRASS = "#69c46b";

export function halfWidthOf(mob: Mob): number {
    return mob.is_boss ? 0.9 : 0.4;
}

export function drawLand(view: SideView, solids: Shape[], surfaces: Shape[]): void {
    view.sky("#3d7fd1", "#9fd3f2", "#fbe9c9");
    view.disc("#fff6d8", view.centre.x + 0.18 * view.width, view.centre.y + 5, 1.1);
    view.hills("#8fb8d8", 0.5, 3.5, 0.9);
    view.hills("#5f9fa8", -1.5, 2.5, 0.75);
    view.hills("#3f8577", -3.5, 1.8, 0.55);

    const isOnScreen = ({ from, to }: Shape) => to.x > view.left && from.x < view.left + view.width;
    const near = solids.filter(isOnScreen);
    const bedrock = Math.min(...solids.map(({ from }) => from.y));
    for (const { from, to } of near.filter((solid) => solid.from.y === bedrock)) {
        view.box(EARTH, from.x, bedrock - view.height, to.x - from.x, view.height + 0.1);
    }
    // Turf first, so that a solid which stands on another covers it.
    for (const { from, to } of near) {
        view.box(EARTH, from.x, from.y, to.x - from.x, to.y - from.y);
        view.box(GRASS, from.x, to.y - 0.25, to.x - from.x, 0.25);
    }
    for (const { from, to } of near) {
        view.box(EARTH, from.x, from.y - 0.27, to.x - from.x, to.y - from.y + 0.02);
    }
    for (const { from, to } of surfaces.filter(isOnScreen)) {
        if (from.y !== to.y) {
            view.line(EARTH, 0.7, [from.x, from.y - 0.45], [to.x, to.y - 0.45]);
        }
        view.line("#8a6142", 0.3, [from.x, from.y - 0.17], [to.x, to.y - 0.17]);
        view.line(GRASS, 0.12, [from.x, from.y - 0.06], [to.x, to.y - 0.06]);
    }
}

export function drawPortal(view: SideView, { position, name }: Marker, age: number): void {
    for (const [ring, colour] of ["#3b2a74", "#7c5cff", "#c9b8ff"].entries()) {
        const half = 0.85 - 0.22 * ring + 0.04 * Math.sin(3 * age + ring);
        const high = 2.6 - 0.3 * ring;
        view.box(colour, position.x - half, position.y, 2 * half, high, half);
    }
    view.label(name, position.x, position.y + 2.9, "#e4dbff");
}

/** Every ink is dark and every paper light, so that any pair can be read. */
export function inkOf(ink: number): string {
    return `hsl(${25 + 22.5 * ink}, 70%, 22%)`;
}

export function paperOf(paper: number): string {
    return `hsl(${35 + 22.5 * paper}, 65%, 80%)`;
}

export function drawSign(view: SideView, { position, title, ink, paper }: Sign): void {
    const { x, y } = position;
    // Above the heroes' names.
    const [half, foot, high] = [1.7, 2.3, 0.8];
    view.box("#5a3d2b", x - 0.06, y, 0.12, foot);
    view.box("#5a3d2b", x - half - 0.06, y + foot - 0.06, 2 * half + 0.12, high + 0.12, 0.1);
    view.box(paperOf(paper), x - half, y + foot, 2 * half, high, 0.06);
    view.writing(
        title || "Write here",
        inkOf(ink),
        { x, y: y + foot + high / 2 },
        2 * half - 0.2,
        0.42,
    );
}

export function drawMob(view: SideView, mob: Mob, healthShare: number, age: number): void {
    const half = halfWidthOf(mob);
    const { x, y } = mob.position;
    const high = half * (1.8 + 0.15 * Math.sin(6 * age));
    view.box(mob.is_boss ? "#b13a6a" : "#8d5bd4", x - half, y, 2 * half, high, 0.7 * half);
    for (const side of [-1, 1]) {
        view.disc("#fff", x + 0.36 * side * half, y + 0.62 * high, 0.24 * half);
        view.disc("#1b1430", x + 0.33 * side * half, y + 0.6 * high, 0.12 * half);
    }
    if (healthShare < 1) {
        view.box("#10131f", x - half, y + 2.3 * half, 2 * half, 0.1);
        view.box("#ff6b7d", x - half, y + 2.3 * half, 2 * half * healthShare, 0.1);
    }
}

export function drawHero(view: SideView, hero: Hero, colour: string, facing: number): void {
    const { x, y } = hero.position;
    const stride = 0.2 * Math.sin(4 * x);
    view.line("#27304d", 0.18, [x - stride, y + 0.08], [x, y + 0.45], [x + stride, y + 0.08]);
    view.box(colour, x - 0.3, y + 0.35, 0.6, 0.62, 0.16);
    view.disc("#ffd9b8", x, y + 1.15, 0.25);
    view.box(colour, x - 0.27, y + 1.24, 0.54, 0.2, 0.1);
    view.disc("#1b1430", x + 0.12 * facing, y + 1.13, 0.045);
    view.label(hero.name, x, y + 1.7);
}

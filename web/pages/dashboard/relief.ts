// A level's mesh from above, shaded by height and slope. It is painted once.
import { el } from "../shared/dom";
import type { Point } from "./api";

const LONGER_SIDE_PX = 3072;
const WALL_COLOUR = "#8f9cc4";

type Triangle = [Point, Point, Point];

/** From -1 to 1: how much it faces the top left. None for a wall, which has no area from above. */
function lightOn([a, b, c]: Triangle): number | undefined {
    const [ux, uy, uz] = [b[0] - a[0], b[1] - a[1], b[2] - a[2]];
    const [vx, vy, vz] = [c[0] - a[0], c[1] - a[1], c[2] - a[2]];
    const [x, y, z] = [uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx];
    const length = Math.hypot(x, y, z);
    return Math.abs(y) > 0.02 * length
        ? (Math.sign(y) * (z - x)) / (Math.SQRT2 * length)
        : undefined;
}

/** Higher ones are painted later, and a wall after the roof that it holds up. */
function rankOf(triangle: Triangle): number {
    const top = Math.max(triangle[0][1], triangle[1][1], triangle[2][1]);
    return lightOn(triangle) === undefined ? top + 0.01 : top;
}

export class Relief {
    readonly low: Point = [Infinity, Infinity, Infinity];
    readonly high: Point = [-Infinity, -Infinity, -Infinity];
    private readonly canvas = el("canvas");

    /** Nine numbers for each triangle. */
    constructor(numbers: number[]) {
        numbers.forEach((value, index) => {
            this.low[index % 3] = Math.min(this.low[index % 3]!, value);
            this.high[index % 3] = Math.max(this.high[index % 3]!, value);
        });
        const corner = (at: number) => numbers.slice(at, at + 3) as Point;
        const triangles = Array.from({ length: numbers.length / 9 }, (_, index): Triangle => [
            corner(9 * index),
            corner(9 * index + 3),
            corner(9 * index + 6),
        ]);
        this.paint(triangles.sort((one, other) => rankOf(one) - rankOf(other)));
    }

    draw(context: CanvasRenderingContext2D, project: (point: Point) => [number, number]): void {
        const [[left, bottom], [right, top]] = [project(this.low), project(this.high)];
        context.drawImage(this.canvas, left, top, right - left, bottom - top);
    }

    private paint(lowestFirst: Triangle[]): void {
        const { low, high, canvas } = this;
        const [width, depth] = [high[0] - low[0], high[2] - low[2]];
        const scale = LONGER_SIDE_PX / Math.max(width, depth, 1);
        canvas.width = Math.max(Math.round(width * scale), 1);
        canvas.height = Math.max(Math.round(depth * scale), 1);
        const context = canvas.getContext("2d", { willReadFrequently: true })!;
        context.lineJoin = "round";
        const floors = lowestFirst.filter((triangle) => lightOn(triangle) !== undefined);
        // Heights count from near the lowest floors, and steeply at first, so that a house on a
        // plain shows as well as the mountains around it.
        const base = floors[Math.floor(floors.length / 50)]?.[0][1] ?? low[1];
        for (const triangle of lowestFirst) {
            const light = lightOn(triangle);
            const middle = (triangle[0][1] + triangle[1][1] + triangle[2][1]) / 3;
            const height = Math.cbrt(Math.max(middle - base, 0) / Math.max(high[1] - base, 1));
            const lightness = 15 + 32 * height + 18 * (light ?? 0);
            context.fillStyle = `hsl(${224 - 40 * height}, 22%, ${lightness}%)`;
            context.strokeStyle = light === undefined ? WALL_COLOUR : context.fillStyle;
            context.beginPath();
            for (const [x, , z] of triangle) {
                context.lineTo((x - low[0]) * scale, (high[2] - z) * scale);
            }
            context.closePath();
            context.fill();
            context.stroke(); // A wall is only this line. For a floor it hides the seams.
        }
    }
}

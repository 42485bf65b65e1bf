// A match of any game from above, drawn from nothing but its level and its declared fields. A level
// that is flat from above, as a platformer's is, is drawn from the side.
import { colourOf, el, freshContext, setText } from "../shared/dom";
import type { Level, Point, World, WorldEntity } from "./api";
import { Relief } from "./relief";

const MARGIN_PX = 16;
const PICK_PX = 14;
const MOST_ZOOM = 200;
/** What the first view of a mesh level spans at least, in metres. */
const LEAST_FRAME_M = 60;
/** A name that would cover another is left out too. */
const MOST_NAMES = 100;
const NAME_HEIGHT_PX = 12;
/** The engine's own, which come before a game's fields. */
const HEADER_FIELDS = ["(generation)", "(teleports)", "(is_avatar)", "(owner)", "(team)"];

interface Dot {
    kind: string;
    entity: WorldEntity;
    x: number;
    y: number;
}

const isAvatar = (entity: WorldEntity) => entity.fields["(is_avatar)"] === true;

export class Plan {
    names = new Map<number, string>();
    readonly legend = el("div", "actions");
    private readonly canvas = el("canvas", { title: "Click an entity. Scroll to zoom in on it." });
    private readonly details = el("pre", { hidden: true });
    readonly element = el("div", "plan", this.canvas, this.details);

    /** They only grow, so that the picture does not jump about. */
    private readonly low: Point = [Infinity, Infinity, Infinity];
    private readonly high: Point = [-Infinity, -Infinity, -Infinity];
    private level?: Level;
    private dots: Dot[] = [];
    private picked?: string;
    private relief?: Relief;
    /** Where a mesh level is looked at while no entity is picked. */
    private centre?: Point;
    private zoom = 1;

    constructor() {
        this.canvas.onclick = ({ offsetX, offsetY }) => {
            const range = ({ x, y }: Dot) => Math.hypot(x - offsetX, y - offsetY);
            const [nearest] = this.dots.toSorted((one, other) => range(one) - range(other));
            this.picked = nearest && range(nearest) < PICK_PX ? nearest.entity.id : undefined;
        };
        this.canvas.onwheel = (event) => {
            event.preventDefault();
            this.zoom = Math.max(
                1,
                Math.min(this.zoom * (event.deltaY < 0 ? 1.25 : 0.8), MOST_ZOOM),
            );
        };
    }

    startOn(level: Level): void {
        this.level = level;
        this.relief = level.triangles?.length ? new Relief(level.triangles) : undefined;
        this.low.fill(Infinity);
        this.high.fill(-Infinity);
        this.legend.replaceChildren();
    }

    show(world: World): void {
        const entities = world.kinds.flatMap((kind) => kind.entities);
        const spans = [...(this.level?.solids ?? []), ...(this.level?.surfaces ?? [])];
        const positions = entities.flatMap(({ position }) => (position ? [position] : []));
        for (const point of [
            ...spans.flatMap(({ from, to }) => [from, to]),
            ...(this.relief ? [this.relief.low, this.relief.high] : []),
            ...positions,
        ]) {
            point.forEach((value, axis) => {
                this.low[axis] = Math.min(this.low[axis]!, value);
                this.high[axis] = Math.max(this.high[axis]!, value);
            });
        }
        const context = freshContext(this.canvas);
        if (this.relief && !this.centre && positions.length > 0 && this.canvas.clientWidth > 0) {
            this.frame(positions);
        }
        const focus = entities.find(({ id }) => id === this.picked)?.position;
        const project = this.projection(focus ?? this.centre);
        this.relief?.draw(context, project);
        this.drawLevel(context, project);
        this.drawEntities(context, project, world);
        this.drawNames(context);
        this.describe(world);
    }

    /** On a level of kilometres, the whole would show the entities as one blot. */
    private frame(positions: Point[]): void {
        const extreme = (pick: (a: number, b: number) => number) =>
            positions.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1]), pick(a[2], b[2])]);
        const [low, high] = [extreme(Math.min), extreme(Math.max)];
        this.centre = [(low[0] + high[0]) / 2, (low[1] + high[1]) / 2, (low[2] + high[2]) / 2];
        const zoom =
            this.scaleToFit(low, high, LEAST_FRAME_M) / this.scaleToFit(this.low, this.high);
        this.zoom = Math.max(1, Math.min(zoom, MOST_ZOOM));
    }

    /** The level's axis that runs up the screen. */
    private get up(): 1 | 2 {
        return this.high[2] - this.low[2] <= 4 && !this.relief ? 1 : 2;
    }

    /** In pixels to the metre. */
    private scaleToFit(low: Point, high: Point, leastSpan = 16): number {
        const fit = (pixels: number, axis: 0 | 1 | 2) =>
            (pixels - 2 * MARGIN_PX) / Math.max(high[axis] - low[axis], leastSpan);
        return Math.min(fit(this.canvas.clientWidth, 0), fit(this.canvas.clientHeight, this.up));
    }

    private projection(focus?: Point): (point: Point) => [number, number] {
        const { low, high, canvas, up } = this;
        const scale = this.zoom * this.scaleToFit(low, high);
        const middle = (axis: 0 | 1 | 2) =>
            focus && this.zoom > 1 ? focus[axis] : (low[axis] + high[axis]) / 2;
        return (point) => [
            canvas.clientWidth / 2 + (point[0] - middle(0)) * scale,
            canvas.clientHeight / 2 - (point[up] - middle(up)) * scale,
        ];
    }

    private drawLevel(
        context: CanvasRenderingContext2D,
        project: (point: Point) => [number, number],
    ) {
        const tallest = Math.max(this.high[1], 1);
        for (const { from, to } of (this.level?.solids ?? []).toSorted(
            (a, b) => a.to[1] - b.to[1],
        )) {
            const [[left, bottom], [right, top]] = [project(from), project(to)];
            const height = Math.sqrt(Math.max(to[1], 0) / tallest);
            context.fillStyle = `hsl(224, 24%, ${17 + 28 * height}%)`;
            context.fillRect(left, top, right - left, bottom - top);
        }
        context.strokeStyle = "#6c7aa3";
        context.beginPath();
        for (const { from, to } of this.level?.surfaces ?? []) {
            context.moveTo(...project(from));
            context.lineTo(...project(to));
        }
        context.stroke();
    }

    private drawEntities(
        context: CanvasRenderingContext2D,
        project: (point: Point) => [number, number],
        world: World,
    ) {
        this.dots = [];
        context.strokeStyle = "#e8ecf8";
        for (const [index, { name, entities }] of [...world.kinds.entries()].reverse()) {
            for (const entity of entities.filter(({ position }) => position)) {
                const [x, y] = project(entity.position!);
                this.dots.push({ kind: name, entity, x, y });
                context.beginPath();
                context.arc(x, y, isAvatar(entity) ? 5 : 3, 0, 2 * Math.PI);
                context.fillStyle = colourOf(entity.team > 0 ? entity.team + 10 : index);
                context.fill();
                if (entity.id === this.picked) {
                    context.stroke();
                }
            }
        }
    }

    private drawNames(context: CanvasRenderingContext2D): void {
        Object.assign(context, {
            font: "11px system-ui",
            textAlign: "center",
            fillStyle: "#e8ecf8",
        });
        const { clientWidth, clientHeight } = this.canvas;
        const rank = ({ entity }: Dot) => Number(entity.id !== this.picked);
        const avatars = this.dots
            .filter(({ x, y }) => x >= 0 && x <= clientWidth && y >= 0 && y <= clientHeight)
            .filter(({ entity }) => isAvatar(entity))
            .sort((one, other) => rank(one) - rank(other));
        const drawn: { x: number; y: number; half: number }[] = [];
        for (const { entity, x, y } of avatars) {
            const name = this.names.get(entity.owner ?? -1);
            if (name === undefined || drawn.length === MOST_NAMES) {
                continue;
            }
            const half = context.measureText(name).width / 2;
            const isCovered = drawn.some(
                (other) =>
                    Math.abs(other.x - x) < other.half + half &&
                    Math.abs(other.y - y) < NAME_HEIGHT_PX,
            );
            if (!isCovered) {
                context.fillText(name, x, y - 9);
                drawn.push({ x, y, half });
            }
        }
    }

    private describe(world: World): void {
        world.kinds.forEach(({ name, count }, index) => {
            if (!this.legend.children[index]) {
                const swatch = el("i");
                swatch.style.background = colourOf(index);
                this.legend.append(el("span", "legend", swatch, el("span")));
            }
            setText(this.legend.children[index]!.lastElementChild!, `${name} ${count}`);
        });
        const dot = this.dots.find(({ entity }) => entity.id === this.picked);
        this.details.hidden = !dot;
        if (dot) {
            const lines = Object.entries(dot.entity.fields)
                .filter(([name]) => !HEADER_FIELDS.includes(name))
                .map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
            const owner = this.names.get(dot.entity.owner ?? -1);
            const title = `${dot.kind} ${dot.entity.id}${owner === undefined ? "" : `, of ${owner}`}`;
            setText(this.details, [title, ...lines].join("\n"));
        }
    }
}

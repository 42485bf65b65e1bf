// Drawing a side-on game in metres, with y up.
import { freshContext } from "../shared/dom";

interface Point {
    x: number;
    y: number;
}

export class SideView {
    readonly context: CanvasRenderingContext2D;
    readonly width: number;
    readonly height: number;
    readonly scale: number;

    /** For one frame. `centre` is put in the middle, and the canvas is `tall` metres high. */
    constructor(
        canvas: HTMLCanvasElement,
        readonly centre: Point,
        tall: number,
    ) {
        this.context = freshContext(canvas);
        this.scale = canvas.clientHeight / tall;
        this.width = canvas.clientWidth / this.scale;
        this.height = tall;
        this.context.translate(canvas.clientWidth / 2, canvas.clientHeight / 2);
        this.context.scale(this.scale, -this.scale);
        this.context.translate(-centre.x, -centre.y);
        this.context.lineCap = this.context.lineJoin = "round";
    }

    get left(): number {
        return this.centre.x - this.width / 2;
    }

    get bottom(): number {
        return this.centre.y - this.height / 2;
    }

    /** From the top of the canvas down. */
    sky(...colours: string[]): void {
        const gradient = this.context.createLinearGradient(
            0,
            this.bottom + this.height,
            0,
            this.bottom,
        );
        colours.forEach((colour, at) => gradient.addColorStop(at / (colours.length - 1), colour));
        this.box(gradient, this.left, this.bottom, this.width, this.height);
    }

    /** A far ridge. With a `depth` of 1 it never moves on the screen. */
    hills(colour: string, level: number, height: number, depth: number): void {
        const { context, left, bottom, centre } = this;
        context.beginPath();
        context.moveTo(left, bottom);
        for (let x = left; x <= left + this.width + 0.5; x += 0.5) {
            const along = (x - centre.x * depth) / height + 9 * depth;
            const rise = Math.sin(0.5 * along) + 0.45 * Math.sin(1.3 * along + 2);
            context.lineTo(x, centre.y + level + 0.5 * height * rise);
        }
        context.lineTo(left + this.width + 0.5, bottom);
        context.fillStyle = colour;
        context.fill();
    }

    box(
        fill: string | CanvasGradient,
        x: number,
        y: number,
        wide: number,
        high: number,
        round = 0,
    ) {
        this.context.beginPath();
        this.context.roundRect(x, y, wide, high, round);
        this.context.fillStyle = fill;
        this.context.fill();
    }

    /** Of a body that stands at `feet`. */
    outline(colour: string, feet: Point, halfWidth: number, high: number): void {
        Object.assign(this.context, { strokeStyle: colour, lineWidth: 2 / this.scale });
        this.context.strokeRect(feet.x - halfWidth, feet.y, 2 * halfWidth, high);
    }

    disc(colour: string, x: number, y: number, radius: number): void {
        this.context.beginPath();
        this.context.arc(x, y, radius, 0, 2 * Math.PI);
        this.context.fillStyle = colour;
        this.context.fill();
    }

    line(colour: string, lineWidth: number, ...points: [number, number][]): void {
        this.context.beginPath();
        points.forEach(([x, y]) => this.context.lineTo(x, y));
        Object.assign(this.context, { strokeStyle: colour, lineWidth });
        this.context.stroke();
    }

    /** Text that is part of the world: `high` metres tall, and squeezed to at most `wide`. */
    writing(text: string, colour: string, middle: Point, wide: number, high: number): void {
        const { context, scale } = this;
        context.save();
        context.translate(middle.x, middle.y);
        context.scale(1 / scale, -1 / scale);
        Object.assign(context, { font: `600 ${high * scale}px system-ui`, fillStyle: colour });
        Object.assign(context, { textAlign: "center", textBaseline: "middle" });
        context.fillText(text, 0, 0, wide * scale);
        context.restore();
    }

    /** `pixels` is its size on the screen. */
    label(text: string, x: number, y: number, colour = "#fff", pixels = 13): void {
        const { context } = this;
        context.save();
        context.translate(x, y);
        context.scale(1 / this.scale, -1 / this.scale);
        Object.assign(context, { font: `600 ${pixels}px system-ui`, textAlign: "center" });
        Object.assign(context, { strokeStyle: "#10131fcc", lineWidth: 3, fillStyle: colour });
        context.strokeText(text, 0, 0);
        context.fillText(text, 0, 0);
        context.restore();
    }
}

/** Things that are drawn for a while, each told how much of its life has gone, from 0 to 1. */
export class Moments {
    private moments: { age: number; life: number; draw: (view: SideView, gone: number) => void }[] =
        [];

    add(life: number, draw: (view: SideView, gone: number) => void): void {
        this.moments.push({ age: 0, life, draw });
    }

    draw(view: SideView, seconds: number): void {
        this.moments = this.moments.filter((moment) => (moment.age += seconds) < moment.life);
        for (const { age, life, draw } of this.moments) {
            view.context.globalAlpha = Math.min(3 * (1 - age / life), 1);
            draw(view, age / life);
        }
        view.context.globalAlpha = 1;
    }
}

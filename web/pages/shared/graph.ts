// A figure, with a line of its recent values.
import { el, freshContext, setText } from "./dom";

const POINTS = 60;

export class Graph {
    private readonly canvas = el("canvas");
    private readonly value = el("b");
    private readonly values: (number | null)[] = [];
    readonly element: HTMLElement;

    constructor(
        title: string,
        private readonly format: (value: number) => string,
        private readonly colour = "#5cc8ff",
    ) {
        this.element = el("figure", "graph", el("figcaption", {}, title, this.value), this.canvas);
    }

    /** Leaves a gap in the line, where so many values are not known. */
    skip(count: number): void {
        if (count > 0) {
            this.values.push(...Array<null>(Math.min(count, POINTS)).fill(null));
            setText(this.value, "–");
        }
    }

    clear(): void {
        this.values.length = 0;
        setText(this.value, "–");
        freshContext(this.canvas);
    }

    add(value: number): void {
        this.values.push(value);
        this.values.splice(0, this.values.length - POINTS);
        setText(this.value, this.format(value));

        const context = freshContext(this.canvas);
        const { clientWidth: width, clientHeight: height } = this.canvas;
        const top = 1.2 * Math.max(...this.values.map((one) => one ?? 0), 1e-9);
        const across = (index: number) =>
            width * (1 - (this.values.length - 1 - index) / (POINTS - 1));
        context.strokeStyle = context.fillStyle = this.colour;
        context.lineWidth = 1.5;
        for (let first = 0, end = 0; first < this.values.length; first = ++end) {
            context.beginPath();
            for (; typeof this.values[end] === "number"; end++) {
                const share = Math.max(this.values[end]!, 0) / top;
                context.lineTo(across(end), (height - 1) * (1 - share));
            }
            context.stroke();
            context.lineTo(across(end - 1), height);
            context.lineTo(across(first), height);
            context.globalAlpha = 0.15;
            context.fill();
            context.globalAlpha = 1;
        }
    }
}

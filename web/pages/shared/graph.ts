// A figure, with a line of its recent values.
import { el, freshContext, setText } from "./dom";

const POINTS = 60;

export class Graph {
    private readonly canvas = el("canvas");
    private readonly value = el("b");
    private readonly values: number[] = [];
    readonly element: HTMLElement;

    constructor(
        title: string,
        private readonly format: (value: number) => string,
        private readonly colour = "#5cc8ff",
    ) {
        this.element = el("figure", "graph", el("figcaption", {}, title, this.value), this.canvas);
    }

    add(value: number): void {
        this.values.push(value);
        this.values.splice(0, this.values.length - POINTS);
        setText(this.value, this.format(value));

        const context = freshContext(this.canvas);
        const { clientWidth: width, clientHeight: height } = this.canvas;
        const top = 1.2 * Math.max(...this.values, 1e-9);
        const across = (index: number) =>
            width * (1 - (this.values.length - 1 - index) / (POINTS - 1));
        context.beginPath();
        this.values.forEach((one, index) =>
            context.lineTo(across(index), (height - 1) * (1 - Math.max(one, 0) / top)),
        );
        context.strokeStyle = context.fillStyle = this.colour;
        context.lineWidth = 1.5;
        context.stroke();
        context.lineTo(width, height);
        context.lineTo(across(0), height);
        context.globalAlpha = 0.15;
        context.fill();
        context.globalAlpha = 1;
    }
}

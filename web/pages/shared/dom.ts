// Building the page from values. A string only ever becomes a text node.

export type Child = Node | string | false | undefined;
type Tags = HTMLElementTagNameMap;

/** `properties` may be just the class. */
export function el<Tag extends keyof Tags>(
    tag: Tag,
    properties: string | Partial<Tags[Tag]> = {},
    ...children: Child[]
): Tags[Tag] {
    const element = document.createElement(tag);
    Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
    element.append(...children.filter((child) => child !== false && child !== undefined));
    return element;
}

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
    return el("button", { type: "button", onclick, className }, label);
}

/** Leaves the page alone if nothing has changed, so that a selection survives. */
export function setText(element: Element, text: string): void {
    if (element.textContent !== text) {
        element.textContent = text;
    }
}

/** Sizes a canvas to its box, and gives a cleared context that draws in CSS pixels. */
export function freshContext(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
    const scale = Math.min(devicePixelRatio, 2);
    const width = Math.round(canvas.clientWidth * scale);
    const height = Math.round(canvas.clientHeight * scale);
    if (canvas.width !== width || canvas.height !== height) {
        Object.assign(canvas, { width, height });
    }
    const context = canvas.getContext("2d")!;
    context.setTransform(scale, 0, 0, scale, 0, 0);
    context.clearRect(0, 0, width, height);
    return context;
}

/** Neighbours get hues far apart. */
export function colourOf(index: number, lightness = 60): string {
    return `hsl(${Math.round(200 + index * 137.5) % 360}, 75%, ${lightness}%)`;
}

export function messageOf(error: unknown): string {
    return error instanceof Error ? error.message : String(error);
}

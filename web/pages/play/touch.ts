// Controls for a touch screen. Each holds down the key that a keyboard's player would.
import { el } from "../shared/dom";
import type { Keys } from "./keys";

export interface TouchLayout {
    /** A stick for W, A, S and D, or two buttons for A and D. */
    moves: "stick" | "sideways";
    /** The first is nearest to the thumb. */
    buttons: [code: string, label: string][];
}

/** Of the way to a pad's edge. Nearer to its middle, a thumb goes nowhere. */
const STICK_DEAD_ZONE = 0.3;

const handheld = matchMedia("(pointer: coarse), (max-width: 600px)");

export function isTouchScreen(): boolean {
    return document.body.classList.contains("touch");
}

/** A laptop with a touch screen gets the controls at the first touch. */
export function watchForTouch(): void {
    const show = (isShown: boolean) => document.body.classList.toggle("touch", isShown);
    show(handheld.matches);
    handheld.onchange = () => show(handheld.matches);
    addEventListener("pointerdown", ({ pointerType }) => pointerType === "touch" && show(true));
}

/** `follow` is told of the finger that is on the element, wherever it strays, and then of none. */
function track(element: HTMLElement, follow: (finger?: PointerEvent) => void): void {
    let held: number | undefined;
    element.onpointerdown = (event) => {
        event.preventDefault();
        element.setPointerCapture((held = event.pointerId));
        element.classList.add("held");
        follow(event);
    };
    element.onpointermove = (event) => event.pointerId === held && follow(event);
    element.onpointerup = element.onpointercancel = ({ pointerId }) => {
        if (pointerId === held) {
            held = undefined;
            element.classList.remove("held");
            follow();
        }
    };
    element.oncontextmenu = (event) => event.preventDefault();
}

/** From -1 to 1 across the element, and down it. */
function placeIn(element: HTMLElement, finger?: PointerEvent): [number, number] {
    const { left, top, width, height } = element.getBoundingClientRect();
    const x = finger ? (2 * (finger.clientX - left)) / width - 1 : 0;
    const y = finger ? (2 * (finger.clientY - top)) / height - 1 : 0;
    const beyond = Math.max(Math.hypot(x, y), 1);
    return [x / beyond, y / beyond];
}

/** They are left out of the tab order, since a keyboard has the keys themselves. */
function padButton(label: string, ariaLabel = label): HTMLElement {
    return el("button", { type: "button", tabIndex: -1, ariaLabel }, label);
}

function stick(keys: Keys): HTMLElement {
    const knob = el("i");
    const pad = el("div", { className: "stick", role: "application", ariaLabel: "Move" }, knob);
    track(pad, (finger) => {
        const [x, y] = placeIn(pad, finger);
        knob.style.translate = `${60 * x}% ${60 * y}%`;
        for (const [code, along] of Object.entries({ KeyW: -y, KeyS: y, KeyA: -x, KeyD: x })) {
            keys.hold(code, along > STICK_DEAD_ZONE);
        }
    });
    return pad;
}

/** One pad, so that a thumb can slide from one way to the other. */
function sideways(keys: Keys): HTMLElement {
    const [left, right] = [padButton("←", "Left"), padButton("→", "Right")];
    const pad = el("div", "sideways", left, right);
    track(pad, (finger) => {
        const [x] = placeIn(pad, finger);
        keys.hold("KeyA", x < 0);
        keys.hold("KeyD", x > 0);
        left.classList.toggle("held", x < 0);
        right.classList.toggle("held", x > 0);
    });
    return pad;
}

export function touchControls({ moves, buttons }: TouchLayout, keys: Keys) {
    return {
        moves: moves === "stick" ? stick(keys) : sideways(keys),
        buttons: buttons.map(([code, label]) => {
            const button = padButton(label);
            track(button, (finger) => keys.hold(code, finger !== undefined));
            return button;
        }),
    };
}

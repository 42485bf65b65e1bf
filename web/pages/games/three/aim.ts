// Where the player looks, in degrees. It is never predicted or corrected: it is theirs alone.
import type { Keys } from "../../play/keys";
import { isTouchScreen } from "../../play/touch";

const DEGREES_PER_PIXEL = 0.12;
const DEGREES_PER_TOUCHED_PIXEL = 0.3;
const DEGREES_PER_SECOND = 110;
const STEEPEST = 89;

export class Aim {
    yaw = 0;
    pitch = 0;
    private hasBeenTaken: boolean;

    constructor(
        canvas: HTMLCanvasElement,
        private readonly keys: Keys,
        isSteered: boolean,
    ) {
        this.hasBeenTaken = !isSteered;
        if (!isSteered) {
            return;
        }
        const isLocked = () => document.pointerLockElement === canvas;
        canvas.onmousedown = ({ button }) => {
            this.hasBeenTaken = true;
            if (isLocked()) {
                keys.press(`Mouse${button}`);
            } else if ("requestPointerLock" in canvas) {
                // Where a browser will not lock the pointer, dragging still aims.
                Promise.resolve(canvas.requestPointerLock()).catch(() => undefined);
            }
        };
        addEventListener("mouseup", ({ button }) => keys.release(`Mouse${button}`));
        canvas.onmousemove = ({ movementX, movementY, buttons }) => {
            if (isLocked() || buttons !== 0) {
                this.turn(movementX * DEGREES_PER_PIXEL, -movementY * DEGREES_PER_PIXEL);
            }
        };
        this.followFingers();
    }

    get hint(): string {
        const how = isTouchScreen() ? "Drag to aim" : "Click to aim with the mouse";
        return this.hasBeenTaken ? "" : how;
    }

    turnByKeys(seconds: number): void {
        const right = this.keys.axis(["ArrowLeft"], ["ArrowRight"]);
        const up = this.keys.axis(["ArrowDown"], ["ArrowUp"]);
        this.turn(right * DEGREES_PER_SECOND * seconds, (up * DEGREES_PER_SECOND * seconds) / 2);
    }

    /** One that is on a button aims too, so that a thumb can fire and aim at once. */
    private followFingers(): void {
        const fingers = new Map<number, PointerEvent>();
        addEventListener("pointerdown", (event) => {
            const { pointerType, pointerId, target } = event;
            if (pointerType !== "mouse" && (target as Element).matches(".stage, .pad.buttons *")) {
                // Or a tap would also come as a click, and lock the pointer.
                event.preventDefault();
                document.querySelector<HTMLElement>(":focus")?.blur();
                fingers.set(pointerId, event);
            }
        });
        addEventListener("pointermove", (event) => {
            const last = fingers.get(event.pointerId);
            if (last) {
                fingers.set(event.pointerId, event);
                this.turn(
                    (event.clientX - last.clientX) * DEGREES_PER_TOUCHED_PIXEL,
                    (last.clientY - event.clientY) * DEGREES_PER_TOUCHED_PIXEL,
                );
            }
        });
        for (const end of ["pointerup", "pointercancel"] as const) {
            addEventListener(end, ({ pointerId }) => fingers.delete(pointerId));
        }
    }

    private turn(right: number, up: number): void {
        this.hasBeenTaken ||= right !== 0;
        this.yaw += right;
        this.pitch = Math.max(-STEEPEST, Math.min(this.pitch + up, STEEPEST));
    }
}

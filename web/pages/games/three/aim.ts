// Where the player looks, in degrees. It is never predicted or corrected: it is theirs alone.
import type { Keys } from "../../play/keys";

const DEGREES_PER_PIXEL = 0.12;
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
            } else {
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
    }

    get hint(): string {
        return this.hasBeenTaken ? "" : "Click to aim with the mouse";
    }

    turnByKeys(seconds: number): void {
        const right = this.keys.axis(["ArrowLeft"], ["ArrowRight"]);
        const up = this.keys.axis(["ArrowDown"], ["ArrowUp"]);
        this.turn(right * DEGREES_PER_SECOND * seconds, (up * DEGREES_PER_SECOND * seconds) / 2);
    }

    private turn(right: number, up: number): void {
        this.hasBeenTaken ||= right !== 0;
        this.yaw += right;
        this.pitch = Math.max(-STEEPEST, Math.min(this.pitch + up, STEEPEST));
    }
}

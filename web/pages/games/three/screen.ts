// Puts the scene on the canvas, as sharply as this machine can while it keeps up.
import * as three from "three";

const SLOW_FRAME_S = 0.045;
const QUICK_FRAME_S = 0.02;
const LEAST_SHARPNESS = 0.3;
const FRAMES_JUDGED = 6;

function hasGraphicsCard(): boolean {
    const context = document.createElement("canvas").getContext("webgl2");
    const details = context?.getExtension("WEBGL_debug_renderer_info");
    const name = details ? String(context?.getParameter(details.UNMASKED_RENDERER_WEBGL)) : "";
    return !/swiftshader|llvmpipe|software/i.test(name);
}

export class Screen {
    readonly isStrong = hasGraphicsCard();
    private readonly renderer: three.WebGLRenderer;
    private sharpness = this.isStrong ? 1 : 0.5;
    private frameTimes: number[] = [];

    constructor(private readonly canvas: HTMLCanvasElement) {
        this.renderer = new three.WebGLRenderer({ canvas, antialias: this.isStrong });
        this.renderer.shadowMap.enabled = true;
    }

    show(scene: three.Scene, camera: three.PerspectiveCamera, seconds: number): void {
        this.judge(seconds);
        const { clientWidth, clientHeight } = this.canvas;
        const scale = this.sharpness * Math.min(devicePixelRatio, 2);
        const [width, height] = [Math.ceil(clientWidth * scale), Math.ceil(clientHeight * scale)];
        if (this.canvas.width !== width || this.canvas.height !== height) {
            this.renderer.setSize(width, height, false);
        }
        camera.aspect = width / height;
        // The field of view is the upright one, which on an upright phone would leave only a slit.
        camera.zoom = Math.min(Math.sqrt(camera.aspect), 1);
        camera.updateProjectionMatrix();
        this.renderer.render(scene, camera);
    }

    /** By the median, so that one hitch changes nothing. */
    private judge(seconds: number): void {
        if (this.frameTimes.push(seconds) < FRAMES_JUDGED) {
            return;
        }
        const median = this.frameTimes.sort((one, other) => one - other)[FRAMES_JUDGED / 2]!;
        this.frameTimes = [];
        if (median > SLOW_FRAME_S) {
            this.sharpness = Math.max(0.8 * this.sharpness, LEAST_SHARPNESS);
        } else if (median < QUICK_FRAME_S) {
            this.sharpness = Math.min(1.05 * this.sharpness, 1);
        }
    }
}

// What a shot leaves for a moment: its tracer, and the hitboxes that the server rewinds to.
import type { Shape } from "@tactus/client";
import * as three from "three";
import { HIT_COLOUR, REWOUND_COLOUR } from "../../play/stage";
import { discard } from "./cast";
import { boxOf } from "./space";

interface Target {
    id: number;
    shapes: Shape[];
}

interface Trace {
    lines: three.LineSegments<three.BufferGeometry, three.LineBasicMaterial>;
    life: number;
    left: number;
    target?: number;
}

const TRACER_S = 0.25;
const HITBOX_S = 2.5;
/** A shot that passes no nearer to anyone was aimed at nobody. */
const NEAR_M = 3;

export class Traces {
    private traces: Trace[] = [];
    private targets: Target[] = [];

    constructor(private readonly scene: three.Scene) {
        // three.js frees a shader with its last material, and would compile it for each shot.
        this.add(new three.BufferGeometry().setFromPoints([new three.Vector3()]), "#fff", Infinity);
    }

    remember(targets: Target[]): void {
        this.targets = targets.filter(({ shapes }) => shapes.length > 0);
    }

    addTracer(from: three.Vector3, to: three.Vector3, colour: string): void {
        this.add(new three.BufferGeometry().setFromPoints([from, to]), colour, TRACER_S);
    }

    /** Of whoever the shot came nearest to, where they were when the trigger was pulled. */
    showRewound(from: three.Vector3, to: three.Vector3): void {
        const shot = new three.Line3(from, to);
        const miss = ({ shapes }: Target) => {
            const centre = boxOf(shapes[0]!).getCenter(new three.Vector3());
            return shot.closestPointToPoint(centre, true, new three.Vector3()).distanceTo(centre);
        };
        const [nearest] = this.targets.toSorted((one, other) => miss(one) - miss(other));
        for (const shape of nearest && miss(nearest) < NEAR_M ? nearest.shapes : []) {
            const size = boxOf(shape).getSize(new three.Vector3());
            const solid = shape.isSphere
                ? new three.SphereGeometry(size.x / 2, 8, 4)
                : new three.BoxGeometry(...size.toArray());
            const trace = this.add(new three.EdgesGeometry(solid), REWOUND_COLOUR, HITBOX_S);
            boxOf(shape).getCenter(trace.lines.position);
            trace.target = nearest?.id;
        }
    }

    /** The server has counted a hit on them. */
    confirm(target: number): void {
        for (const { lines } of this.traces.filter((trace) => trace.target === target).slice(-2)) {
            lines.material.color.set(HIT_COLOUR);
        }
    }

    fade(seconds: number): void {
        for (const trace of this.traces) {
            trace.left -= seconds;
            trace.lines.material.opacity = Math.min((2 * trace.left) / trace.life, 1) || 0;
            if (trace.left <= 0) {
                discard(trace.lines);
            }
        }
        this.traces = this.traces.filter(({ left }) => left > 0);
    }

    private add(geometry: three.BufferGeometry, color: string, life: number): Trace {
        const material = new three.LineBasicMaterial({ color, transparent: true, fog: false });
        const trace = { lines: new three.LineSegments(geometry, material), life, left: life };
        this.scene.add(trace.lines);
        this.traces.push(trace);
        return trace;
    }
}

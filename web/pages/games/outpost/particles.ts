// Fire, smoke, dust and sparks: balls that fly, swell and shrink away.
import * as three from "three";

export interface Burst {
    colour: string;
    count: number;
    /** The largest radius, in metres. */
    size: number;
    /** In metres a second, in any direction. */
    speed: number;
    /** Upward, in metres a second squared. */
    lift: number;
    seconds: number;
}

/** The later are drawn over the earlier. */
export const BLAST: Burst[] = [
    { colour: "#57524e", count: 12, size: 1.1, speed: 6, lift: 9, seconds: 1.6 },
    { colour: "#ff8a26", count: 14, size: 1.3, speed: 11, lift: 5, seconds: 0.55 },
    { colour: "#fff3b8", count: 4, size: 2, speed: 3, lift: 0, seconds: 0.25 },
    { colour: "#ffd45e", count: 20, size: 0.09, speed: 32, lift: -12, seconds: 0.9 },
];
export const MUZZLE_FLASH: Burst[] = [
    { colour: "#ffe9a0", count: 3, size: 0.14, speed: 2, lift: 0, seconds: 0.08 },
];
export const IMPACT: Burst[] = [
    { colour: "#d9cbb0", count: 5, size: 0.13, speed: 2.5, lift: 0, seconds: 0.45 },
];
export const WOUND: Burst[] = [
    { colour: "#ffde59", count: 9, size: 0.08, speed: 7, lift: -9, seconds: 0.4 },
];
export const DUST: Burst[] = [
    { colour: "#c9bb9b", count: 1, size: 0.28, speed: 1.5, lift: 2, seconds: 0.7 },
];

/** Beyond this, the oldest go early. */
const MOST_PARTICLES = 600;
const DRAG_PER_SECOND = 3;

interface Particle {
    burst: Burst;
    colour: three.Color;
    position: three.Vector3;
    velocity: three.Vector3;
    /** From 0 to 1. */
    age: number;
}

export class Particles {
    private particles: Particle[] = [];
    private readonly mesh = new three.InstancedMesh(
        new three.IcosahedronGeometry(1, 1),
        new three.MeshBasicMaterial({ transparent: true, opacity: 0.7, depthWrite: false }),
        MOST_PARTICLES,
    );

    constructor(scene: three.Scene) {
        this.mesh.frustumCulled = false;
        this.mesh.setColorAt(0, new three.Color());
        scene.add(this.mesh);
    }

    add(bursts: Burst[], at: three.Vector3): void {
        for (const burst of bursts) {
            for (let count = 0; count < burst.count; count++) {
                const speed = burst.speed * (0.3 + 0.7 * Math.random());
                this.particles.push({
                    burst,
                    colour: new three.Color(burst.colour).multiplyScalar(0.7 + 0.5 * Math.random()),
                    position: at.clone(),
                    velocity: new three.Vector3().randomDirection().multiplyScalar(speed),
                    age: 0.15 * Math.random(),
                });
            }
        }
    }

    draw(seconds: number): void {
        this.particles = this.particles.filter(({ age }) => age < 1).slice(-MOST_PARTICLES);
        const matrix = new three.Matrix4();
        this.particles.forEach((particle, index) => {
            const { burst, colour, position, velocity, age } = particle;
            const size = burst.size * Math.sin(Math.PI * Math.sqrt(age));
            this.mesh.setMatrixAt(index, matrix.makeScale(size, size, size).setPosition(position));
            this.mesh.setColorAt(index, colour);
            velocity.multiplyScalar(Math.exp(-DRAG_PER_SECOND * seconds)).y += burst.lift * seconds;
            position.addScaledVector(velocity, seconds);
            particle.age += seconds / burst.seconds;
        });
        this.mesh.count = this.particles.length;
        this.mesh.instanceMatrix.needsUpdate = this.mesh.instanceColor!.needsUpdate = true;
    }
}

// The sky, the haze and the sun.
import * as three from "three";
import { painted } from "../three/painted";

export const FARTHEST_M = 3200;

const HAZE = "#c5d9e8";
const TO_THE_SUN = new three.Vector3(-0.42, 0.6, 0.68).normalize();
/** Shadows fall within this far of the level's origin. */
const SHADOW_REACH_M = 200;

function paintSky(context: CanvasRenderingContext2D): void {
    const { width, height } = context.canvas;
    const gradient = context.createLinearGradient(0, 0, 0, height);
    gradient.addColorStop(0.05, "#2559ad");
    gradient.addColorStop(0.32, "#5b9bdc");
    gradient.addColorStop(0.44, "#a5c8e6");
    gradient.addColorStop(0.495, HAZE);
    context.fillStyle = gradient;
    context.fillRect(0, 0, width, height);

    const puff = context.createRadialGradient(0, 0, 0, 0, 0, 1);
    puff.addColorStop(0, "#ffffff58");
    puff.addColorStop(1, "#ffffff00");
    context.fillStyle = puff;
    const { seededRandom } = three.MathUtils;
    seededRandom(5);
    for (let cloud = 0; cloud < 36; cloud++) {
        const rise = seededRandom();
        const [x, y] = [width * (0.06 + 0.88 * seededRandom()), height * (0.465 - 0.17 * rise)];
        const size = width * (0.006 + 0.012 * rise);
        for (let part = 0; part < 14; part++) {
            const [across, up] = [seededRandom() - 0.5, seededRandom()];
            context.setTransform(
                size,
                0,
                0,
                0.35 * size,
                x + 4 * size * across,
                y - 0.6 * size * up,
            );
            context.fillRect(-1, -1, 2, 2);
        }
    }
}

function paintSun(context: CanvasRenderingContext2D): void {
    const glow = context.createRadialGradient(64, 64, 0, 64, 64, 64);
    glow.addColorStop(0.1, "#fffdf4");
    glow.addColorStop(0.16, "#fff2cc90");
    glow.addColorStop(1, "#fff2cc00");
    context.fillStyle = glow;
    context.fillRect(0, 0, 128, 128);
}

/** Only the level casts shadows, so they are drawn once. */
function sunlight(isFine: boolean): three.DirectionalLight {
    const sun = new three.DirectionalLight("#ffeccb", 2.5);
    sun.position.copy(TO_THE_SUN).multiplyScalar(2 * SHADOW_REACH_M);
    sun.castShadow = true;
    sun.shadow.mapSize.setScalar(isFine ? 4096 : 2048);
    Object.assign(sun.shadow, {
        autoUpdate: false,
        needsUpdate: true,
        normalBias: 0.3,
        bias: -3e-4,
    });
    const reach = SHADOW_REACH_M;
    const box = { left: -reach, right: reach, bottom: -0.7 * reach, top: 0.7 * reach };
    Object.assign(sun.shadow.camera, box, { far: 4 * reach });
    return sun;
}

/** Returns the dome, which must be kept centred on the camera. */
export function buildSky(scene: three.Scene, isFine: boolean): three.Object3D {
    const radius = 0.9 * FARTHEST_M;
    const map = painted(2048, 1024, paintSky);
    const dome = new three.Mesh(
        new three.SphereGeometry(radius, 24, 16),
        new three.MeshBasicMaterial({ map, side: three.BackSide, fog: false, depthWrite: false }),
    );
    dome.renderOrder = 1; // After the level, which hides half of it.
    const disc = new three.Sprite(
        new three.SpriteMaterial({ map: painted(128, 128, paintSun), fog: false }),
    );
    disc.position.copy(TO_THE_SUN).multiplyScalar(radius);
    disc.scale.setScalar(radius / 2);
    scene.add(dome.add(disc), sunlight(isFine));
    scene.add(new three.HemisphereLight("#c4dbff", "#b5a98c", 1.8));
    scene.fog = new three.Fog(HAZE, 40, 1700);
    return dome;
}

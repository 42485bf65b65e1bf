// The textures of the level. Those that are grey are tinted by the colours of the corners.
import * as three from "three";
import { painted } from "../three/painted";

const SIDE = 256;
const { seededRandom } = three.MathUtils;

/** `paint` goes over specks of light and dark, each up to `grain` pixels across. */
function speckled(
    base: string,
    grain: number,
    paint?: (context: CanvasRenderingContext2D) => void,
): three.Texture {
    const texture = painted(SIDE, SIDE, (context) => {
        context.fillStyle = base;
        context.fillRect(0, 0, SIDE, SIDE);
        for (let speck = 0; speck < 5000; speck++) {
            const size = 1 + grain * seededRandom() ** 6;
            const [x, y] = [SIDE * seededRandom(), SIDE * seededRandom()];
            context.fillStyle = speck % 2 ? "#0000000c" : "#ffffff10";
            for (const left of [x, x - SIDE]) {
                context.fillRect(left, y, size, size);
                context.fillRect(left, y - SIDE, size, size);
            }
        }
        paint?.(context);
    });
    texture.wrapS = texture.wrapT = three.RepeatWrapping;
    return texture;
}

export const soil = (): three.Texture => speckled("#e4e4e4", 9);

export const masonry = (): three.Texture =>
    speckled("#e6e6e6", 8, (context) => {
        context.strokeStyle = "#00000030";
        context.lineWidth = 1.5;
        for (let row = 0; row < 4; row++) {
            for (let column = -1; column < 2; column++) {
                context.strokeRect(128 * column + 64 * (row % 2), 64 * row, 128, 64);
            }
        }
    });

/** The road runs up it. */
export const asphalt = (): three.Texture =>
    speckled("#55565b", 4, (context) => {
        context.fillStyle = "#a39672";
        context.fillRect(0, 0, 14, SIDE);
        context.fillRect(SIDE - 14, 0, 14, SIDE);
        context.fillStyle = "#d8d6cc";
        context.fillRect(22, 0, 4, SIDE);
        context.fillRect(SIDE - 26, 0, 4, SIDE);
        context.fillStyle = "#e9c65a";
        context.fillRect(126, 0, 4, SIDE / 2);
    });

// Textures that the page paints for itself.
import * as three from "three";

export function painted(
    width: number,
    height: number,
    paint: (context: CanvasRenderingContext2D) => void,
): three.CanvasTexture {
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    paint(canvas.getContext("2d")!);
    const texture = new three.CanvasTexture(canvas);
    texture.colorSpace = three.SRGBColorSpace;
    return texture;
}

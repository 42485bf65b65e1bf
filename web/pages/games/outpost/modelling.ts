// Coloured shapes, and their fusing into one, which takes one call to draw.
import * as three from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

export type Triple = [number, number, number];
type Part = three.BufferGeometry;

export function coloured(colour: string, shape: Part, at: Triple): Part {
    const rgb = new three.Color(colour).toArray();
    const colours = Array.from({ length: shape.getAttribute("position").count }, () => rgb).flat();
    return shape
        .setAttribute("color", new three.Float32BufferAttribute(colours, 3))
        .translate(...at);
}

export function box(colour: string, size: Triple, at: Triple): Part {
    return coloured(colour, new three.BoxGeometry(...size), at);
}

export function ball(colour: string, radii: Triple, at: Triple): Part {
    return coloured(colour, new three.SphereGeometry(1, 8, 5).scale(...radii), at);
}

export function cone(colour: string, radius: number, height: number, at: Triple, sides = 4): Part {
    return coloured(colour, new three.ConeGeometry(radius, height, sides, 1, true), at);
}

/** One on each side: `make` is given -1 and 1. */
export function pair(make: (side: number) => Part): Part {
    return fuse(make(-1), make(1));
}

export function fuse(...parts: Part[]): Part {
    return mergeGeometries(parts);
}

export function tinted(): three.Material {
    return new three.MeshLambertMaterial({ vertexColors: true });
}

export function model(...parts: Part[]): three.Mesh {
    const mesh = new three.Mesh(fuse(...parts), tinted());
    mesh.receiveShadow = true;
    return mesh;
}

/** A dark patch on the ground, which fades toward its rim. */
export function groundShadow(halfWidth: number, halfLength: number): three.Mesh {
    const disc = new three.CircleGeometry(1, 14).scale(halfWidth, halfLength, 1);
    const colours = new three.Float32BufferAttribute(4 * disc.getAttribute("position").count, 4);
    disc.setAttribute("color", colours.setW(0, 0.75))
        .rotateX(-Math.PI / 2)
        .translate(0, 0.04, 0);
    const material = { vertexColors: true, transparent: true, depthWrite: false };
    return new three.Mesh(disc, new three.MeshBasicMaterial(material));
}

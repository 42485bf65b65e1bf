// Sorts a level's triangles, which come in no order, into the pieces that they were modelled as.
import * as three from "three";

export interface Piece {
    /** Three for each triangle. */
    corners: three.Vector3[];
    bounds: three.Box3;
}

/** Triangles that share a corner are of one piece. The widest piece comes first. */
export function piecesOf(numbers: Float32Array): Piece[] {
    const count = numbers.length / 9;
    const leaders = Array.from({ length: count }, (_, triangle) => triangle);
    const leaderOf = (triangle: number) => {
        while (leaders[triangle] !== triangle) {
            triangle = leaders[triangle] = leaders[leaders[triangle]!]!;
        }
        return triangle;
    };
    const firstUsers = new Map<string, number>();
    for (let corner = 0; corner < 3 * count; corner++) {
        const key = numbers.subarray(3 * corner, 3 * corner + 3).join();
        const triangle = Math.floor(corner / 3);
        const other = firstUsers.get(key) ?? triangle;
        firstUsers.set(key, other);
        leaders[leaderOf(triangle)] = leaderOf(other);
    }

    const pieces = new Map<number, Piece>();
    for (let triangle = 0; triangle < count; triangle++) {
        const piece = pieces.get(leaderOf(triangle)) ?? { corners: [], bounds: new three.Box3() };
        pieces.set(leaderOf(triangle), piece);
        // Mirroring z turns a triangle over, and this order turns it back.
        for (const corner of [0, 2, 1]) {
            const point = new three.Vector3().fromArray(numbers, 9 * triangle + 3 * corner);
            point.z = -point.z;
            piece.corners.push(point);
            piece.bounds.expandByPoint(point);
        }
    }
    const width = ({ bounds }: Piece) => bounds.min.distanceTo(bounds.max);
    return [...pieces.values()].sort((one, other) => width(other) - width(one));
}

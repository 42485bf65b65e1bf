// The ground, coloured by height and slope, and the road and the plants on it.
import * as three from "three";
import { mergeVertices } from "three/addons/utils/BufferGeometryUtils.js";
import { cone, fuse, tinted } from "./modelling";
import type { Piece } from "./pieces";
import { asphalt, soil } from "./surfaces";

const METRES_PER_TILE = 6;
const ROAD_WIDTH_M = 10;
const ROAD_SEGMENTS = 160;
/** Nothing collides with a tree, so they stand well away from where the fighting is. */
const TREELESS_M = 230;
const { seededRandom, smoothstep } = three.MathUtils;

const GRASS = new three.Color("#6fa040");
const DRY_GRASS = new three.Color("#b2b45a");
const HEATH = new three.Color("#4c7040");
const DUST = new three.Color("#dcc697");
const ROCK = new three.Color("#77726e");
const SNOW = new three.Color("#ffffff");

/** `trodden` are the places around which the grass is worn away. */
function colourAt(at: three.Vector3, up: number, trodden: three.Vector3[]): three.Color {
    const patches = Math.sin(at.x / 47 + 2 * Math.sin(at.z / 71)) * Math.sin(at.z / 39);
    const nearest = Math.min(...trodden.map((place) => place.distanceTo(at)));
    return GRASS.clone()
        .lerp(DRY_GRASS, 0.35 + 0.35 * patches)
        .lerp(HEATH, smoothstep(at.y, 8, 45))
        .lerp(ROCK, Math.max(smoothstep(1 - up, 0.04, 0.16), smoothstep(at.y, 70, 120)))
        .lerp(SNOW, smoothstep(at.y + 12 * patches, 125, 150))
        .lerp(DUST, 1 - smoothstep(nearest, 4, 30));
}

export function makeGround({ corners }: Piece, trodden: three.Vector3[]): three.Mesh {
    const geometry = mergeVertices(new three.BufferGeometry().setFromPoints(corners));
    geometry.computeVertexNormals();
    const [position, normal] = [geometry.getAttribute("position"), geometry.getAttribute("normal")];
    const colours: number[] = [];
    const uvs: number[] = [];
    for (let index = 0; index < position.count; index++) {
        const at = new three.Vector3().fromBufferAttribute(position, index);
        colours.push(...colourAt(at, Math.abs(normal.getY(index)), trodden));
        uvs.push(at.x / METRES_PER_TILE, at.z / METRES_PER_TILE);
    }
    geometry.setAttribute("color", new three.Float32BufferAttribute(colours, 3));
    geometry.setAttribute("uv", new three.Float32BufferAttribute(uvs, 2));
    const material = new three.MeshLambertMaterial({ map: soil(), vertexColors: true });
    return new three.Mesh(geometry, material);
}

/** A loop through the stops. */
export function makeRoad(stops: three.Vector3[]): three.Mesh {
    const curve = new three.CatmullRomCurve3(stops, true);
    const geometry = new three.PlaneGeometry(1, 1, 1, ROAD_SEGMENTS).rotateX(-Math.PI / 2);
    const [position, uv] = [geometry.getAttribute("position"), geometry.getAttribute("uv")];
    const dashes = Math.round(curve.getLength() / ROAD_WIDTH_M);
    for (let index = 0; index < position.count; index++) {
        const share = uv.getY(index);
        const right = curve.getTangentAt(share).cross(three.Object3D.DEFAULT_UP);
        const at = curve
            .getPointAt(share)
            .addScaledVector(right, (uv.getX(index) - 0.5) * ROAD_WIDTH_M);
        position.setXYZ(index, at.x, at.y + 0.02, at.z);
        uv.setY(index, share * dashes);
    }
    return new three.Mesh(geometry, new three.MeshLambertMaterial({ map: asphalt() }));
}

/** The same on every screen. Each of `tries` is a place on a random triangle, which may not suit. */
function scatter(
    model: three.BufferGeometry,
    triangles: three.Triangle[],
    tries: number,
    suits: (at: three.Vector3) => boolean,
): three.InstancedMesh {
    const plants = new three.InstancedMesh(model, tinted(), tries);
    const plant = new three.Object3D();
    plants.count = 0;
    seededRandom(11);
    for (let index = 0; index < tries && triangles.length > 0; index++) {
        const { a, b, c } = triangles[Math.floor(seededRandom() * triangles.length)]!;
        plant.position.lerpVectors(b, c, seededRandom()).lerp(a, 1 - Math.sqrt(seededRandom()));
        plant.rotation.y = 7 * seededRandom();
        plant.scale.setScalar(0.6 + 0.8 * seededRandom());
        if (suits(plant.position)) {
            plant.updateMatrix();
            plants.setColorAt(
                plants.count,
                new three.Color().setScalar(0.7 + 0.5 * seededRandom()),
            );
            plants.setMatrixAt(plants.count++, plant.matrix);
        }
    }
    return plants;
}

export function makePlants(
    { corners }: Piece,
    road: three.Vector3[],
    isFine: boolean,
): three.Object3D {
    const triangles = Array.from({ length: corners.length / 3 }, (_, index) =>
        new three.Triangle().setFromPointsAndIndices(
            corners,
            3 * index,
            3 * index + 1,
            3 * index + 2,
        ),
    );
    const within = (metres: number) => triangles.filter(({ a }) => a.length() < metres);
    const pine = fuse(
        cone("#5a4430", 0.5, 5, [0, 2, 0], 3),
        cone("#2f5a36", 3, 7, [0, 5.5, 0], 5),
        cone("#3d6e3e", 2.1, 5.5, [0, 9, 0], 5),
    );
    const isInWoods = (at: three.Vector3) =>
        at.length() > TREELESS_M && at.y < 60 && Math.sin(at.x / 53) + Math.cos(at.z / 61) > 0;
    const tuft = fuse(
        ...[0, 2, 4].map((angle) =>
            cone("#8fa34c", 0.06, 0.4, [0, 0.18, 0], 3).rotateZ(0.45).rotateY(angle),
        ),
    );
    const lane = road.length > 2 ? new three.CatmullRomCurve3(road, true).getPoints(120) : [];
    const isOffRoad = (at: three.Vector3) =>
        lane.every((point) => point.distanceTo(at) > 0.6 * ROAD_WIDTH_M);
    return new three.Group().add(
        scatter(pine, within(650), isFine ? 4000 : 1000, isInWoods),
        scatter(tuft, within(TREELESS_M), isFine ? 14_000 : 1000, isOffRoad),
    );
}

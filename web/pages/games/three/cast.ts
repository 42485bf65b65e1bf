// Keeps the figures in a scene in step with the entities.
import * as three from "three";

/** Takes it out of the scene, and frees what the graphics card holds of it. */
export function discard(figure: three.Object3D): void {
    figure.removeFromParent().traverse((part) => {
        const { geometry, material } = part as Partial<three.Mesh<never, three.SpriteMaterial>>;
        if (!(part instanceof three.Sprite)) {
            (geometry as three.BufferGeometry | undefined)?.dispose();
        }
        material?.map?.dispose();
        material?.dispose();
    });
}

/** A figure for each entity, for as long as it is asked for at every frame. */
export class Cast<Figure extends three.Object3D = three.Object3D> {
    private readonly figures = new Map<number | string, Figure>();
    private readonly used = new Set<number | string>();

    constructor(private readonly scene: three.Scene) {}

    get(id: number | string, make: () => Figure): Figure {
        this.used.add(id);
        if (!this.figures.has(id)) {
            const figure = make();
            this.figures.set(id, figure);
            this.scene.add(figure);
        }
        return this.figures.get(id)!;
    }

    dismissUnused(): void {
        for (const [id, figure] of this.figures) {
            if (!this.used.has(id)) {
                discard(figure);
                this.figures.delete(id);
            }
        }
        this.used.clear();
    }
}

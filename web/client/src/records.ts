// The C API's flat records as nested objects, and back.
import type { GameModule } from "./module";

export const Role = { input: 0, rules: 1, entity: 3, event: 4, command: 5 } as const;
const Sort = { boolean: 0, text: 4 } as const;

/** A field, or else the parts under one path. A list's first part is its size. */
interface Node {
    field: number;
    sort: number;
    parts: Map<string, Node>;
}

/** One record, reused for every call. */
export class Records {
    readonly handle: number;
    private readonly types: { role: number; name: string; root: Node }[];

    constructor(private readonly module: GameModule) {
        const { api } = module;
        this.handle = api.tactus_record_create();
        this.types = Array.from({ length: api.tactus_type_count() }, (_, type) => ({
            role: api.tactus_type_role(type),
            name: module.text(api.tactus_type_name(type)),
            root: this.treeOf(type),
        }));
    }

    typeOf(role: number, name: PropertyKey): number {
        const type = this.types.findIndex((one) => one.role === role && one.name === name);
        if (type < 0) {
            throw new Error(`the game has no type named ${String(name)} for that use`);
        }
        return type;
    }

    /** What the last call put into the record. */
    read(): { name: string; value: unknown } {
        const { name, root } = this.types[this.module.api.tactus_record_type(this.handle)]!;
        return { name, value: this.readNode(root) };
    }

    /** Members that are left out keep the game's defaults. */
    write(type: number, value: unknown): number {
        this.module.api.tactus_record_reset(this.handle, type);
        this.writeNode(this.types[type]!.root, value);
        return this.handle;
    }

    private treeOf(type: number): Node {
        const { api } = this.module;
        const root: Node = { field: -1, sort: -1, parts: new Map() };
        for (let field = 0; field < api.tactus_field_count(type); field++) {
            let node = root;
            for (const name of this.module.text(api.tactus_field_path(type, field)).split(".")) {
                if (!node.parts.has(name)) {
                    node.parts.set(name, { field: -1, sort: -1, parts: new Map() });
                }
                node = node.parts.get(name)!;
            }
            Object.assign(node, { field, sort: api.tactus_field_sort(type, field) });
        }
        return root;
    }

    private readNode({ field, sort, parts }: Node): unknown {
        const { api } = this.module;
        if (sort === Sort.text) {
            const room = api.tactus_record_text(this.handle, field, 0, 0) + 1;
            const out = this.module.scratch(room);
            return this.module.text(out, api.tactus_record_text(this.handle, field, out, room));
        }
        if (field >= 0) {
            const number = api.tactus_record_number(this.handle, field);
            return sort === Sort.boolean ? number !== 0 : number;
        }
        if (parts.has("0")) {
            const size = parts.get("size");
            const length = size ? (this.readNode(size) as number) : parts.size;
            return Array.from({ length }, (_, index) => this.readNode(parts.get(`${index}`)!));
        }
        const object: Record<string, unknown> = {};
        for (const [name, part] of parts) {
            object[name] = this.readNode(part);
        }
        return object;
    }

    private writeNode({ field, sort, parts }: Node, value: unknown): void {
        const { api } = this.module;
        if (value === undefined) {
            return;
        }
        if (sort === Sort.text) {
            api.tactus_record_set_text(this.handle, field, this.module.lendText(value as string));
        } else if (field >= 0) {
            api.tactus_record_set_number(this.handle, field, Number(value));
        }
        for (const [name, part] of parts) {
            const isSize = name === "size" && Array.isArray(value);
            this.writeNode(part, isSize ? value.length : (value as Record<string, unknown>)[name]);
        }
    }
}

// What a ticket says of how to reach its host. docs/protocol.md has the format. The WebAssembly
// client reads the ticket too, and it is the one that checks it.

/** Addresses are as "203.0.113.7:7777", "[2001:db8::7]:7777" or "play.example:7777". */
export interface Directions {
    /** The host's own addresses. */
    hosts: string[];
    /** Coordinators, which know where a match has gone. */
    locators: string[];
    /** The DNS names that the client's placeholder addresses stand for, in order. */
    names: string[];
    /** Zero if the host takes no WebTransport. */
    webTransportPort: number;
    /** The SHA-256 of each certificate to accept. With none, the browser's authorities decide. */
    certificates: Uint8Array<ArrayBuffer>[];
}

const NAMED_VERSION = 2;
const ROUTE = { port: 16, steering: 18, whole: 19 };
const NO_SHARD = 255;
const SECRET = 32;
const TOKEN = 87;
const HASH = 32;
/** The first 8 bytes of 100::1, which stands for the first name. */
const PLACEHOLDER_PREFIX = 0x0100n << 48n;

/** `view` starts with the 16 bytes of an address. */
export function addressText(view: DataView, port: number, names: string[]): string {
    if (view.getBigUint64(0) === 0n && view.getUint32(8) === 0xffff) {
        return `${[12, 13, 14, 15].map((at) => view.getUint8(at)).join(".")}:${port}`;
    }
    const isPlaceholder = view.getBigUint64(0) === PLACEHOLDER_PREFIX;
    const name = isPlaceholder ? names[Number(view.getBigUint64(8)) - 1] : undefined;
    if (name !== undefined) {
        return `${name}:${port}`;
    }
    const groups = Array.from({ length: 8 }, (_, index) => view.getUint16(2 * index).toString(16));
    return `${new URL(`ws://[${groups.join(":")}]`).hostname}:${port}`;
}

export function splitAddress(address: string): { host: string; port: number } {
    const colon = address.lastIndexOf(":");
    return { host: address.slice(0, colon), port: Number(address.slice(colon + 1)) };
}

/** Throws where the bytes end. */
class Reader {
    private at = 0;

    constructor(private readonly bytes: Uint8Array<ArrayBuffer>) {}

    take(count: number): Uint8Array<ArrayBuffer> {
        if (this.at + count > this.bytes.length) {
            throw new RangeError("the ticket is cut short");
        }
        return this.bytes.slice(this.at, (this.at += count));
    }

    byte(): number {
        return this.take(1)[0]!;
    }

    /** No field has more bytes than a length of two bytes can count. */
    sized(): Uint8Array<ArrayBuffer> {
        const low = this.byte();
        return this.take(low < 0x80 ? low : (low & 0x7f) | (this.byte() << 7));
    }

    list<Item>(read: () => Item): Item[] {
        return Array.from({ length: this.byte() }, read);
    }
}

function read(ticket: string): Directions {
    const binary = atob(ticket.trim().replaceAll("-", "+").replaceAll("_", "/"));
    const reader = new Reader(Uint8Array.from(binary, (letter) => letter.charCodeAt(0)));
    const version = reader.byte();
    const routes = reader.list(() => new DataView(reader.take(ROUTE.whole).buffer));
    reader.take(SECRET);
    const offer = reader.sized().slice(TOKEN);
    const readName = () => new TextDecoder().decode(reader.sized());
    const names = version === NAMED_VERSION ? reader.list(readName) : [];

    const addresses = (ofLocators: boolean) =>
        routes
            .filter((route) => (route.getUint8(ROUTE.steering) === NO_SHARD) === ofLocators)
            .map((route) => addressText(route, route.getUint16(ROUTE.port, true), names));
    const hasOffer = offer.length % HASH === 2;
    return {
        hosts: addresses(false),
        locators: addresses(true),
        names,
        webTransportPort: hasOffer ? new DataView(offer.buffer).getUint16(0, true) : 0,
        certificates: Array.from({ length: hasOffer ? (offer.length - 2) / HASH : 0 }, (_, index) =>
            offer.slice(2 + HASH * index, 2 + HASH * (index + 1)),
        ),
    };
}

/** A damaged ticket leads nowhere. The client then closes, with the reason "bad_ticket". */
export function directionsIn(ticket: string): Directions {
    try {
        return read(ticket);
    } catch {
        return { hosts: [], locators: [], names: [], webTransportPort: 0, certificates: [] };
    }
}

// How a client's datagrams reach a host.
import type { Directions } from "./ticket";

export type TransportKind = "webtransport" | "websocket";

export interface Transport {
    /** What the host's last datagram came by, if the transport says. */
    readonly kind?: TransportKind;
    /** `address` is a route of the ticket, as "203.0.113.7:7777" or "play.example:7777". */
    send(address: string, datagram: Uint8Array<ArrayBuffer>): void;
    close(): void;
}

/** One that wraps another should pass `directions` on. It gives those of the newest ticket. */
export type TransportMaker = (
    receive: (datagram: Uint8Array) => void,
    directions?: () => Directions,
) => Transport;

/** Between tries at a socket that failed. */
const RETRY_MS = 500;
/** A socket that has brought nothing for so long is given up, and opened anew if it is wanted. */
const SILENCE_MS = 3000;
/** Past this many unsent bytes a datagram is dropped, since a later one says more. */
const MOST_UNSENT = 4096;

interface Line {
    socket: WebSocket;
    openedAt: number;
    heardAt: number;
}

/** One socket for each address in use. A datagram that cannot go now is lost, as over UDP. */
export function webSockets(urlOf = (address: string) => `ws://${address}/`): TransportMaker {
    return (receive) => {
        const lines = new Map<string, Line>();

        const open = (address: string, now: number) => {
            const line = { socket: new WebSocket(urlOf(address)), openedAt: now, heardAt: now };
            line.socket.binaryType = "arraybuffer";
            line.socket.onmessage = ({ data }) => {
                line.heardAt = performance.now();
                receive(new Uint8Array(data as ArrayBuffer));
            };
            lines.set(address, line);
        };

        return {
            kind: "websocket",
            send(address, datagram) {
                const now = performance.now();
                for (const [name, { socket, openedAt, heardAt }] of lines) {
                    const hasFailed =
                        socket.readyState > WebSocket.OPEN && now - openedAt > RETRY_MS;
                    if (hasFailed || now - heardAt > SILENCE_MS) {
                        socket.close();
                        lines.delete(name);
                    }
                }
                const socket = lines.get(address)?.socket;
                if (!socket) {
                    open(address, now);
                } else if (socket.readyState === WebSocket.OPEN) {
                    if (socket.bufferedAmount < MOST_UNSENT) {
                        socket.send(datagram);
                    }
                }
            },
            close() {
                lines.forEach(({ socket }) => socket.close());
                lines.clear();
            },
        };
    };
}

// The way to one host: WebTransport while that works, and a WebSocket while it does not.
import { type Transport, type TransportKind, webSockets } from "./transport";
import { DatagramSession } from "./web_transport";

export interface WayIn {
    socketUrl: string;
    /** Absent if the host or the browser has no WebTransport. */
    webTransportUrl?: string;
    certificates: Uint8Array<ArrayBuffer>[];
}

/** How long WebTransport is tried by itself, before the WebSocket is opened beside it. */
const HEAD_START_MS = 1000;
const OPENING_MS = 6000;
/** The wait before another try doubles, since browsers slow a page whose tries keep failing. */
const RETRY_MS = { first: 500, longest: 30_000 };
/** A session is given up after both. The count keeps a page's own stall from looking like one. */
const UNANSWERED = { ms: 1500, datagrams: 10 };

export class HostLink {
    /** What the last datagram came by. */
    kind?: TransportKind;
    private readonly sockets: Transport;
    private readonly socketDueAt: number;
    private session?: DatagramSession;
    private triedAt = 0;
    private retryAt = 0;
    private retryMs = RETRY_MS.first;
    private unanswered = 0;
    private unansweredSince = 0;

    constructor(
        private readonly way: WayIn,
        private readonly receive: (datagram: Uint8Array) => void,
    ) {
        this.socketDueAt = performance.now() + HEAD_START_MS;
        this.sockets = webSockets(() => way.socketUrl)((datagram) => {
            this.kind = "websocket";
            receive(datagram);
        });
    }

    send(datagram: Uint8Array<ArrayBuffer>): void {
        const now = performance.now();
        this.tendSession(now);
        if (this.session?.state === "open") {
            if (this.unanswered++ === 0) {
                this.unansweredSince = now;
            }
            this.session.send(datagram);
        } else if (!this.session || now >= this.socketDueAt) {
            this.sockets.send("", datagram);
        }
    }

    close(): void {
        this.session?.close();
        this.sockets.close();
    }

    private tendSession(now: number): void {
        if (this.session && this.hasFailed(this.session, now)) {
            this.session.close();
            this.session = undefined;
            this.retryAt = now + this.retryMs;
            this.retryMs = Math.min(2 * this.retryMs, RETRY_MS.longest);
        }
        if (!this.session && this.way.webTransportUrl !== undefined && now >= this.retryAt) {
            this.triedAt = now;
            this.unanswered = 0;
            this.session = new DatagramSession(
                this.way.webTransportUrl,
                this.way.certificates,
                (datagram) => this.takeFromSession(datagram),
            );
        }
    }

    private hasFailed({ state }: DatagramSession, now: number): boolean {
        if (state === "open") {
            const silentMs = now - this.unansweredSince;
            return this.unanswered >= UNANSWERED.datagrams && silentMs > UNANSWERED.ms;
        }
        return state === "closed" || now - this.triedAt > OPENING_MS;
    }

    private takeFromSession(datagram: Uint8Array): void {
        // The first to come is the host's challenge of the new path, and until that is answered it
        // sends snapshots to the WebSocket. So that stays open for as long as it brings anything.
        if (this.kind === "webtransport") {
            this.sockets.close();
        }
        this.kind = "webtransport";
        this.unanswered = 0;
        this.retryMs = RETRY_MS.first;
        this.receive(datagram);
    }
}

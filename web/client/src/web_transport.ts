// One try at a WebTransport session, which carries datagrams once it is open.

/** A datagram that the browser could not send for so long is stale. */
const LONGEST_WAIT_MS = 100;
/** A map's transfer sends this many at once, and a frame may pass before they are read. */
const MOST_WAITING = 128;

export class DatagramSession {
    state: "opening" | "open" | "closed" = "opening";
    private session?: WebTransport;
    private writer?: WritableStreamDefaultWriter<Uint8Array>;

    constructor(
        url: string,
        certificates: Uint8Array<ArrayBuffer>[],
        receive: (datagram: Uint8Array) => void,
    ) {
        const end = () => this.close();
        this.run(url, certificates, receive).then(end, end);
    }

    send(datagram: Uint8Array): void {
        this.writer?.write(datagram).catch(() => this.close());
    }

    close(): void {
        if (this.state !== "closed") {
            this.state = "closed";
            this.writer = undefined;
            this.session?.close();
        }
    }

    private async run(
        url: string,
        certificates: Uint8Array<ArrayBuffer>[],
        receive: (datagram: Uint8Array) => void,
    ): Promise<void> {
        const hashes = certificates.map((value) => ({ algorithm: "sha-256", value }));
        this.session = new WebTransport(url, {
            congestionControl: "low-latency",
            ...(hashes.length > 0 && { serverCertificateHashes: hashes }),
        });
        const end = () => this.close();
        this.session.closed.then(end, end);
        await this.session.ready;
        if (this.state === "closed") {
            return;
        }

        // Safari has only the later form of the standard, which makes the stream on request.
        const datagrams: WebTransportDatagramDuplexStream & {
            createWritable?: () => WritableStream;
        } = this.session.datagrams;
        datagrams.outgoingMaxAge = LONGEST_WAIT_MS;
        datagrams.incomingHighWaterMark = MOST_WAITING;
        const writable = datagrams.createWritable?.() ?? datagrams.writable;
        this.writer = (writable as WritableStream<Uint8Array>).getWriter();
        this.state = "open";

        const reader = (datagrams.readable as ReadableStream<Uint8Array>).getReader();
        for (let next = await reader.read(); !next.done; next = await reader.read()) {
            // What the game's own code throws is the page's to see, and no fault of the session.
            const { value } = next;
            queueMicrotask(() => receive(value));
        }
    }
}

// Asking a coordinator where a match has gone. A browser cannot send it UDP, so each datagram of
// the handshake is one HTTP request, and the response is the answer.

const PATIENCE_MS = 2000;
/** The client repeats itself, so past this many requests a datagram is dropped. */
const MOST_PENDING = 4;

/** What a redirect does not say of a host. */
export interface HostDetails {
    name: string | null;
    webtransport_port: number;
}

export class Locator {
    private pending = 0;

    constructor(
        private readonly url: string,
        private readonly receive: (datagram: Uint8Array) => void,
    ) {}

    send(datagram: Uint8Array<ArrayBuffer>): void {
        if (this.pending < MOST_PENDING) {
            this.pending++;
            void this.exchange(datagram).then((answer) => {
                this.pending--;
                if (answer.length > 0) {
                    this.receive(answer);
                }
            });
        }
    }

    /** Rejects if the coordinator does not answer, or knows no host there. */
    async hostAt(address: string): Promise<HostDetails> {
        const response = await this.request(`/host?address=${encodeURIComponent(address)}`);
        return (await response.json()) as HostDetails;
    }

    private async exchange(body: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
        try {
            const response = await this.request("", { method: "POST", body });
            return new Uint8Array(await response.arrayBuffer());
        } catch {
            return new Uint8Array(); // Lost, as a datagram may be.
        }
    }

    private async request(path: string, options: RequestInit = {}): Promise<Response> {
        const signal = AbortSignal.timeout(PATIENCE_MS);
        const response = await fetch(this.url + path, { ...options, signal, credentials: "omit" });
        if (!response.ok) {
            throw new Error(`the locator answered ${response.status}`);
        }
        return response;
    }
}

// The transport that a client has by default. It follows the ticket: WebTransport or a WebSocket to
// a host, and HTTP to a coordinator.
import { HostLink, type WayIn } from "./host_link";
import { type HostDetails, Locator } from "./locator";
import { type Directions, directionsIn, splitAddress } from "./ticket";
import type { Transport, TransportKind, TransportMaker } from "./transport";

/** Each is given an address with its port, and with the host's name if it has one. */
export interface BrowserTransportOptions {
    /** By default `wss://ADDRESS/` on an HTTPS page, and otherwise `ws://ADDRESS/`. */
    socketUrl?: (address: string) => string;
    /** By default `https://ADDRESS/`. The port is the one for WebTransport. */
    webTransportUrl?: (address: string) => string;
    /** By default `https://ADDRESS/locator` on an HTTPS page, and otherwise with `http:`. */
    locatorUrl?: (address: string) => string;
}

/** A host that has been sent nothing for so long, while another has, is no longer wanted. */
const UNUSED_MS = 3000;

/** After so long with no answer from a host, a coordinator is asked whether it has a name. */
const SILENT_MS = 4000;

interface Host {
    /** Absent while a coordinator is being asked about it. */
    link?: HostLink;
    name?: string | null;
    usedAt: number;
    silentSince: number;
}

class BrowserTransport implements Transport {
    kind?: TransportKind;
    private readonly hosts = new Map<string, Host>();
    private readonly locators = new Map<string, Locator>();
    private known: Directions;

    constructor(
        private readonly urls: Required<BrowserTransportOptions>,
        private readonly receive: (datagram: Uint8Array) => void,
        private readonly directions: () => Directions,
    ) {
        this.known = directions();
    }

    send(address: string, datagram: Uint8Array<ArrayBuffer>): void {
        if (this.known !== this.directions()) {
            // A new ticket may name other certificates.
            this.close();
            this.known = this.directions();
        }
        if (this.known.locators.includes(address)) {
            this.locatorAt(address).send(datagram);
            return;
        }
        const now = performance.now();
        const host = this.hosts.get(address) ?? this.addHost(address);
        host.usedAt = now;
        if (now - host.silentSince > SILENT_MS) {
            host.silentSince = now;
            this.askAgain(address, host);
        }
        host.link?.send(datagram);
        for (const [other, { link, usedAt }] of this.hosts) {
            if (now - usedAt > UNUSED_MS) {
                link?.close();
                this.hosts.delete(other);
            }
        }
    }

    close(): void {
        this.hosts.forEach(({ link }) => link?.close());
        this.hosts.clear();
    }

    private locatorAt(address: string): Locator {
        const locator =
            this.locators.get(address) ?? new Locator(this.urls.locatorUrl(address), this.receive);
        this.locators.set(address, locator);
        return locator;
    }

    private addHost(address: string): Host {
        const host: Host = { usedAt: 0, silentSince: performance.now() };
        this.hosts.set(address, host);
        if (this.known.hosts.includes(address)) {
            this.open(address, host, {
                name: null,
                webtransport_port: this.known.webTransportPort,
            });
        } else {
            void this.ask(address)
                .catch(() => this.guessAt(address))
                .then((details) => this.open(address, host, details));
        }
        return host;
    }

    private ask(address: string): Promise<HostDetails> {
        return Promise.any(this.known.locators.map((one) => this.locatorAt(one).hostAt(address)));
    }

    /** Its certificate may be for a name that a guess, or a ticket saved after a move, lacks. */
    private askAgain(address: string, host: Host): void {
        this.ask(address).then(
            (details) => {
                if (details.name !== host.name) {
                    this.open(address, host, details);
                }
            },
            () => undefined,
        );
    }

    private open(address: string, host: Host, details: HostDetails): void {
        if (this.hosts.get(address) !== host) {
            return;
        }
        host.link?.close();
        const link = new HostLink(this.wayIn(address, details), (datagram) => {
            this.kind = link.kind;
            host.silentSince = performance.now();
            this.receive(datagram);
        });
        host.link = link;
        host.name = details.name;
    }

    /** With no coordinator to ask, another host is taken to be set up like the ticket's. */
    private guessAt(address: string): HostDetails {
        const { hosts, webTransportPort } = this.known;
        const shift = splitAddress(address).port - splitAddress(hosts[0] ?? address).port;
        return { name: null, webtransport_port: webTransportPort && webTransportPort + shift };
    }

    private wayIn(address: string, { name, webtransport_port }: HostDetails): WayIn {
        const { host, port } = splitAddress(address);
        const hasWebTransport = webtransport_port > 0 && typeof WebTransport !== "undefined";
        return {
            socketUrl: this.urls.socketUrl(`${name ?? host}:${port}`),
            webTransportUrl: hasWebTransport
                ? this.urls.webTransportUrl(`${name ?? host}:${webtransport_port}`)
                : undefined,
            certificates: this.known.certificates,
        };
    }
}

/** WebTransport where the ticket offers it and the network lets it through, or else a WebSocket. */
export function browserTransport(options: BrowserTransportOptions = {}): TransportMaker {
    const secure = typeof location !== "undefined" && location.protocol === "https:" ? "s" : "";
    const urls = {
        socketUrl: options.socketUrl ?? ((address: string) => `ws${secure}://${address}/`),
        webTransportUrl: options.webTransportUrl ?? ((address: string) => `https://${address}/`),
        locatorUrl:
            options.locatorUrl ?? ((address: string) => `http${secure}://${address}/locator`),
    };
    const none = directionsIn("");
    return (receive, directions = () => none) => new BrowserTransport(urls, receive, directions);
}

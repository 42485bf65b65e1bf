// A UDP relay on loopback that loses packets on purpose, for a browser's QUIC to go through.
import { createSocket, type RemoteInfo, type Socket } from "node:dgram";
import { once } from "node:events";

const LOOPBACK = "127.0.0.1";

export class Relay {
    /** The share of packets that is lost, each way. */
    loss = 0;
    /** Where packets are passed on to. */
    targetPort = 0;
    readonly up = { passed: 0, lost: 0 };
    readonly down = { passed: 0, lost: 0 };
    private readonly front = createSocket("udp4", (packet, from) => this.passUp(packet, from));
    private readonly backs = new Map<number, Socket>();
    private seed = 1;

    static async open(): Promise<Relay> {
        const relay = new Relay();
        await once(relay.front.bind(0, LOOPBACK), "listening");
        return relay;
    }

    get port(): number {
        return this.front.address().port;
    }

    /** From now on the server sees each browser at another port, as after a NAT's rebinding. */
    rebind(): void {
        this.backs.forEach((back) => back.close());
        this.backs.clear();
    }

    close(): void {
        this.rebind();
        this.front.close();
    }

    private survives(count: { passed: number; lost: number }): boolean {
        this.seed = (this.seed * 48271) % 0x7fffffff;
        const isLost = this.seed / 0x7fffffff < this.loss;
        count[isLost ? "lost" : "passed"]++;
        return !isLost;
    }

    private passUp(packet: Buffer, from: RemoteInfo): void {
        if (!this.backs.has(from.port)) {
            const back = createSocket("udp4", (answer) => {
                if (this.survives(this.down)) {
                    this.front.send(answer, from.port, LOOPBACK);
                }
            });
            this.backs.set(from.port, back.bind(0, LOOPBACK));
        }
        if (this.survives(this.up)) {
            this.backs.get(from.port)!.send(packet, this.targetPort, LOOPBACK);
        }
    }
}

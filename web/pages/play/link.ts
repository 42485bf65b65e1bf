// A worse network than the real one, laid over it.
import type { TransportMaker } from "@tactus/client";

/** Read for each datagram, so they may change at any time. */
export interface Faults {
    /** Added to the round trip, half each way. */
    latencyMs: number;
    jitterMs: number;
    lossPercent: number;
}

export function withFaults(real: TransportMaker, faults: Faults): TransportMaker {
    const carry = (deliver: () => void) => {
        if (Math.random() * 100 < faults.lossPercent) {
            return;
        }
        const delay = faults.latencyMs / 2 + (2 * Math.random() - 1) * faults.jitterMs;
        if (delay > 0) {
            setTimeout(deliver, delay);
        } else {
            deliver();
        }
    };
    return (receive, directions) => {
        const transport = real((datagram) => carry(() => receive(datagram)), directions);
        return {
            get kind() {
                return transport.kind;
            },
            send: (address, datagram) => carry(() => transport.send(address, datagram)),
            close: () => transport.close(),
        };
    };
}

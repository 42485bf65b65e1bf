// Asking the server again and again, and knowing how old its last answer is.

/** An answer that takes longer is overdue. */
const OVERDUE_MS = 3000;
const RETRY_MS = 1000;

export class Poll {
    /** By `Date.now()`, which unlike `performance.now()` goes on while the computer sleeps. */
    answeredAt?: number;
    /** Why the last try failed, if it did. */
    failure?: unknown;

    private askedAt?: number;
    private isWanted = false;
    private isStopped = false;
    private timer?: ReturnType<typeof setTimeout>;

    /** Runs `work` at once, and again after each pause. */
    constructor(
        private readonly pauseMs: number,
        private readonly work: () => Promise<void>,
        private readonly onSettled: () => void,
        private readonly restsWhileHidden = true,
    ) {
        document.addEventListener("visibilitychange", this.refresh);
        queueMicrotask(this.refresh);
    }

    /** Cuts the pause short. Two tries never overlap, so an old answer cannot replace a new one. */
    readonly refresh = (): void => {
        this.isWanted = true;
        const rests = this.restsWhileHidden && document.hidden;
        if (this.askedAt === undefined && !this.isStopped && !rests) {
            void this.ask();
        }
    };

    stop(): void {
        this.isStopped = true;
        clearTimeout(this.timer);
        document.removeEventListener("visibilitychange", this.refresh);
    }

    /** The last try failed, or this one is overdue. */
    get isFailing(): boolean {
        return this.failure !== undefined || Date.now() - (this.askedAt ?? Infinity) > OVERDUE_MS;
    }

    /** The last answer should have been replaced by now, as after the tab was hidden. */
    get isOld(): boolean {
        return Date.now() - (this.answeredAt ?? Infinity) > this.pauseMs + OVERDUE_MS;
    }

    private async ask(): Promise<void> {
        clearTimeout(this.timer);
        this.isWanted = false;
        this.askedAt = Date.now();
        try {
            await this.work();
            this.answeredAt = Date.now();
            this.failure = undefined;
        } catch (error) {
            this.failure = error;
        }
        this.askedAt = undefined;
        if (!this.isStopped) {
            const pauseMs = this.failure === undefined ? this.pauseMs : RETRY_MS;
            this.timer = setTimeout(this.refresh, this.isWanted ? 0 : pauseMs);
            this.onSettled();
        }
    }
}

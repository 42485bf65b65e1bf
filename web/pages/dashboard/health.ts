// The banner over every view: whether the server answers, and what it says is amiss.
import { el, messageOf, setText } from "../shared/dom";
import { type Api, NoAnswer, type Status } from "./api";
import { ago } from "./format";
import { Poll } from "./poll";

const HEADLINES: Record<string, string> = {
    redis: "Redis is down, so no match can move or recover.",
    database: "The database is down, so the history cannot be read.",
    shards: "Matches on this host are stuck.",
    worlds: "This host is not ready.",
};

export class Health {
    /** The server's last word. */
    status?: Status;
    /** When a coordinator last heard of its hosts, by `Date.now()`. Only while Redis is down. */
    hostsHeardAt?: number;

    private readonly poll: Poll;
    private readonly timer = setInterval(() => this.show(), 250);
    private readonly title = document.title;

    constructor(
        api: Api,
        private readonly banner: HTMLElement,
    ) {
        const ask = async () => {
            const { outages, hosts_age_s } = (this.status = await api.get<Status>("status"));
            const isBlind = outages.some(({ of }) => of === "redis") && hosts_age_s;
            this.hostsHeardAt = isBlind ? Date.now() - 1000 * hosts_age_s : undefined;
        };
        // A hidden tab still shows its title.
        this.poll = new Poll(1000, ask, () => this.show(), false);
    }

    get isSilent(): boolean {
        return this.poll.isFailing;
    }

    close(): void {
        this.poll.stop();
        clearInterval(this.timer);
        this.banner.replaceChildren();
        document.title = this.title;
    }

    private troubles(): [headline: string, detail: string][] {
        if (!this.isSilent) {
            const outages = this.status?.outages ?? [];
            return outages.map(({ of, detail }) => [HEADLINES[of] ?? `${of} is down.`, detail]);
        }
        const { failure, answeredAt } = this.poll;
        const age = answeredAt === undefined ? "" : `It last answered ${ago(answeredAt)}.`;
        return failure === undefined || failure instanceof NoAnswer
            ? [["The server does not answer.", age]]
            : [["The server answers with an error.", `${age} Now: ${messageOf(failure)}`]];
    }

    private show(): void {
        const troubles = this.troubles();
        while (this.banner.children.length > troubles.length) {
            this.banner.lastElementChild!.remove();
        }
        troubles.forEach(([headline, detail], index) => {
            // The detail has an age in it, which a screen reader should not read at every second.
            const line =
                this.banner.children[index] ??
                this.banner.appendChild(el("p", {}, el("b", { role: "alert" }), " ", el("span")));
            setText(line.firstElementChild!, headline);
            setText(line.lastElementChild!, detail);
        });
        const title = troubles.length > 0 ? `(!) ${this.title}` : this.title;
        if (document.title !== title) {
            document.title = title;
        }
    }
}

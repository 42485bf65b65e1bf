// The operator's dashboard: signing in with an API key, and going from view to view.
import { button, el, messageOf, setText } from "../shared/dom";
import { HttpFailure } from "../shared/http";
import { Api } from "./api";
import { hostsView } from "./hosts";
import { matchView } from "./match";
import { historyView, matchesView } from "./matches";
import { View } from "./view";

const TABS = { hosts: hostsView, matches: matchesView, history: historyView };
const UNAUTHORISED = 401;

const main = document.querySelector("main")!;
const nav = document.querySelector("nav")!;
const status = document.querySelector<HTMLElement>(".status-line")!;
let view: View | undefined;

function show(api: Api): void {
    view?.close();
    view = new View(api, status);
    setText(status, "");
    const [name = "", id = "", sought = ""] = location.hash.slice(1).split("/");
    const tab = Object.hasOwn(TABS, name) ? (name as keyof typeof TABS) : "hosts";
    main.replaceChildren(...(name === "match" ? matchView(view, id, sought) : TABS[tab](view)));

    const signOut = () => {
        sessionStorage.removeItem("key");
        location.reload();
    };
    const link = (one: string) => {
        const className = one === (name === "match" ? "matches" : tab) ? "current" : "";
        return el("a", { href: `#${one}`, className }, one);
    };
    nav.replaceChildren(...Object.keys(TABS).map(link), button("Sign out", signOut));
}

/** The key is kept for this tab alone, and only once the server has taken it. */
async function signIn(key: string): Promise<void> {
    const api = new Api(key);
    await api.get("maps");
    sessionStorage.setItem("key", key);
    addEventListener("hashchange", () => show(api));
    show(api);
}

function askForKey(): void {
    const input = el("input", { type: "password", required: true, ariaLabel: "API key" });
    const complaint = el("p", { className: "error", role: "alert" });
    const form = el(
        "form",
        "card sign-in",
        el("h2", {}, "API key"),
        el("p", {}, "A server keeps it as api.key in its data folder. The demo prints its own."),
        el("div", "actions", input, el("button", "primary", "Sign in")),
        complaint,
    );
    form.onsubmit = (event) => {
        event.preventDefault();
        signIn(input.value.trim()).catch((error: unknown) => {
            const isWrong = error instanceof HttpFailure && error.status === UNAUTHORISED;
            setText(complaint, isWrong ? "The server does not know that key." : messageOf(error));
        });
    };
    main.replaceChildren(form);
    input.focus();
}

const kept = sessionStorage.getItem("key");
if (kept) {
    signIn(kept).catch(askForKey);
} else {
    askForKey();
}

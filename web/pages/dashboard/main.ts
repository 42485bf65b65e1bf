// The operator's dashboard: signing in with an API key, and going from view to view.
import { button, el, messageOf, setText } from "../shared/dom";
import { Api, isWrongKey } from "./api";
import { Health } from "./health";
import { hostsView } from "./hosts";
import { matchView } from "./match";
import { historyView, matchesView } from "./matches";
import { playerView } from "./player";
import { View } from "./view";

const TABS = { hosts: hostsView, matches: matchesView, history: historyView };
const WRONG_KEY = "The server does not know that key.";

const main = document.querySelector("main")!;
const nav = document.querySelector("nav")!;
const status = document.querySelector<HTMLElement>(".status-line")!;
const banner = document.querySelector<HTMLElement>(".troubles")!;

function decoded(part: string): string {
    try {
        return decodeURIComponent(part);
    } catch {
        return part;
    }
}

function show(view: View, signOut: () => void): void {
    const [name = "", subject = "", sought = ""] = location.hash.slice(1).split("/").map(decoded);
    let tab = Object.hasOwn(TABS, name) ? (name as keyof typeof TABS) : "hosts";
    if (subject !== "" && (name === "match" || name === "player")) {
        tab = "matches";
        main.replaceChildren(
            ...(name === "match" ? matchView(view, subject, sought) : playerView(view, subject)),
        );
    } else {
        main.replaceChildren(...TABS[tab](view));
    }
    const link = (one: string) =>
        el("a", { href: `#${one}`, className: one === tab ? "current" : "" }, one);
    nav.replaceChildren(...Object.keys(TABS).map(link), button("Sign out", signOut));
}

/** The key is kept for this tab alone, until the server refuses it. */
function signIn(key: string): void {
    sessionStorage.setItem("key", key);
    const api = new Api(key);
    const health = new Health(api, banner);
    let view: View | undefined;
    const signOut = (why: string) => {
        sessionStorage.removeItem("key");
        api.onWrongKey = undefined;
        window.onhashchange = null;
        view?.close();
        health.close();
        askForKey(why);
    };
    const navigate = () => {
        view?.close();
        view = new View(api, health, status);
        show(view, () => signOut(""));
    };
    api.onWrongKey = () => signOut("The server no longer takes the key that you signed in with.");
    window.onhashchange = navigate;
    navigate();
}

function askForKey(why: string): void {
    const input = el("input", { type: "password", required: true, ariaLabel: "API key" });
    const submit = el("button", "primary", "Sign in");
    const complaint = el("p", { className: "error", role: "alert" }, why);
    const form = el(
        "form",
        "card sign-in",
        el("h2", {}, "API key"),
        el("p", {}, "A server keeps it as api.key in its data folder. The demo prints its own."),
        el("div", "actions", input, submit),
        complaint,
    );
    form.onsubmit = (event) => {
        event.preventDefault();
        const key = input.value.trim();
        // A browser will not put other characters in a header.
        if (!/^[ -~]+$/.test(key)) {
            return setText(complaint, WRONG_KEY);
        }
        submit.disabled = true;
        setText(complaint, "");
        new Api(key).get("maps").then(
            () => signIn(key),
            (error: unknown) => {
                submit.disabled = false;
                setText(complaint, isWrongKey(error) ? WRONG_KEY : messageOf(error));
            },
        );
    };
    nav.replaceChildren();
    main.replaceChildren(form);
    input.focus();
}

const kept = sessionStorage.getItem("key");
if (kept) {
    signIn(kept);
} else {
    askForKey("");
}

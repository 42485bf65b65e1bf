// The gold that the player has banked. The game only posts each deposit to the backend, so the sum
// is the backend's to tell.
import { isFromTheDemo } from "../../play/admission";
import { askTheDemo } from "../../shared/demo";
import { playerName } from "../../shared/player_name";

const POLL_MS = 2000;

/** One for the page, whichever maps the player passes through. */
class Bank {
    /** The backend's first word and its last. It hears of a deposit a second or two late. */
    private opening?: number;
    private latest = 0;
    private deposited = 0;
    private askAt = 0;

    /** With a backend that the page cannot ask, it is what was banked since the page was loaded. */
    get balance(): number {
        return Math.max(this.latest, (this.opening ?? 0) + this.deposited);
    }

    deposit(gold: number): void {
        this.opening ??= 0;
        this.deposited += gold;
    }

    /** Call it as often as is handy. */
    poll(): void {
        if (!isFromTheDemo() || performance.now() < this.askAt) {
            return;
        }
        this.askAt = Infinity;
        askTheDemo<{ gold: number }>(`bank?player=${encodeURIComponent(playerName())}`)
            .then(({ gold }) => {
                this.opening ??= gold;
                this.latest = gold;
            })
            // The last balance stands until the next answer.
            .catch(() => undefined)
            .finally(() => (this.askAt = performance.now() + POLL_MS));
    }
}

export const bank = new Bank();

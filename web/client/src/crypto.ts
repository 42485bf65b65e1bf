// The primitives that the WebAssembly client imports: see net/protocol/crypto_wasm.cpp.
import { chacha20poly1305 } from "@noble/ciphers/chacha.js";
import { x25519 } from "@noble/curves/ed25519.js";
import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";

const KEY = 32;
const NONCE = 12;
const TAG = 16;

/** A view of the module's memory. */
export type Span = (address: number, size: number) => Uint8Array<ArrayBuffer>;

/** 1 if it did not throw. A forged tag and a weak key each do. */
function succeeds(work: () => void): number {
    try {
        work();
        return 1;
    } catch {
        return 0;
    }
}

export function cryptoImports(span: Span): WebAssembly.ModuleImports {
    const cipher = (key: number, nonce: number, associated: number, size: number) =>
        chacha20poly1305(
            span(key, KEY).slice(),
            span(nonce, NONCE).slice(),
            span(associated, size).slice(),
        );
    type Aead = [key: number, nonce: number, associated: number, size: number];
    return {
        random: (out: number, size: number) => crypto.getRandomValues(span(out, size)),
        sha256: (text: number, size: number, out: number) =>
            span(out, KEY).set(sha256(span(text, size))),
        hmac: (key: number, text: number, size: number, out: number) =>
            span(out, KEY).set(hmac(sha256, span(key, KEY), span(text, size))),
        x25519: (secret: number, peer: number, out: number) =>
            succeeds(() =>
                span(out, KEY).set(x25519.getSharedSecret(span(secret, KEY), span(peer, KEY))),
            ),
        seal: (...[key, nonce, associated, length, text, size]: [...Aead, number, number]) =>
            span(text, size).set(
                cipher(key, nonce, associated, length).encrypt(span(text, size - TAG).slice()),
            ),
        open: (...[key, nonce, associated, length, text, size]: [...Aead, number, number]) =>
            succeeds(() =>
                span(text, size).set(
                    cipher(key, nonce, associated, length).decrypt(span(text, size).slice()),
                ),
            ),
    };
}

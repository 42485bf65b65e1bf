// Runs a WebAssembly program with this process's standard streams.
import { readFileSync } from "node:fs";
import process from "node:process";
import { WASI } from "node:wasi";

const wasi = new WASI({ version: "preview1" });
const program = readFileSync(process.argv[2]);
const { instance } = await globalThis.WebAssembly.instantiate(program, wasi.getImportObject());
process.exitCode = wasi.start(instance);

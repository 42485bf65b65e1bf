// Bundles the pages into ../build/pages.
import { cpSync, readdirSync, rmSync } from "node:fs";
import { build } from "esbuild";

const outdir = "../build/pages";
rmSync(outdir, { recursive: true, force: true });
await build({
    entryPoints: {
        home: "pages/home.ts",
        play: "pages/play/main.ts",
        dashboard: "pages/dashboard/main.ts",
    },
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    target: "es2022",
    minify: true,
    legalComments: "eof",
});
for (const name of readdirSync("pages/static")) {
    cpSync(`pages/static/${name}`, `${outdir}/${name}`);
}

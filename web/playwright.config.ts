import { defineConfig } from "@playwright/test";

export default defineConfig({
    testDir: "tests",
    outputDir: "../build/browser-tests",
    workers: 1,
    reporter: [["list"], ["junit", { outputFile: "../build/browser/report.xml" }]],
    // These only keep a broken build from hanging.
    timeout: 180_000,
    expect: { timeout: 60_000 },
    use: {
        // Small, since with no graphics card every pixel is drawn by the processor.
        viewport: { width: 640, height: 400 },
        launchOptions: {
            executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
            args: ["--enable-unsafe-swiftshader"],
        },
    },
});

// Pages served on this machine, and real Chromium to open them.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname } from "node:path";
import { build } from "esbuild";
import { type BrowserContext, chromium, type Page } from "playwright-core";

const types: Record<string, string> = {
  ".js": "text/javascript",
  ".wasm": "application/wasm",
  ".csv": "text/csv",
};

export interface Site extends AsyncDisposable {
  readonly url: string;
}

/** `files` maps paths such as "/" to their contents. */
export async function serve(files: Record<string, string | Uint8Array>): Promise<Site> {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url!, "http://127.0.0.1");
    const type = types[extname(pathname)] ?? "text/html";
    response
      .writeHead(pathname in files ? 200 : 404, { "content-type": type })
      .end(files[pathname]);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await server[Symbol.asyncDispose]();
    },
  };
}

/** Bundles a module for a browser, resolving its imports from `folder`. */
export async function bundle(contents: string, folder: string): Promise<string> {
  const stdin = { contents, resolveDir: folder };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    format: "esm",
    minify: true,
    write: false,
  });
  return outputFiles[0]!.text;
}

export class Chromium implements AsyncDisposable {
  readonly context: BrowserContext;
  readonly #process: ChildProcess;

  /** Started here, not by Playwright, so that it can be killed. `profile` is a folder that outlives it. */
  static async launch(profile: string): Promise<Chromium> {
    const flags = [
      "--headless",
      "--no-sandbox",
      "--no-first-run",
      "--disable-gpu",
      "--disable-background-networking",
      "--disable-component-update",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      "--no-proxy-server",
      "--js-flags=--expose-gc",
      "--remote-debugging-port=0",
      `--user-data-dir=${profile}`,
      "about:blank",
    ];
    const child = spawn("chromium", flags, { detached: true, stdio: ["ignore", "ignore", "pipe"] });
    const address = await new Promise<string>((found, failed) => {
      let log = "";
      child.stderr.on("data", (text) => {
        log += text;
        const match = /DevTools listening on (\S+)\s/.exec(log);
        if (match) found(match[1]!);
      });
      child.on("error", failed).on("exit", () => failed(new Error(`Chromium ended: ${log}`)));
    });
    return new Chromium(child, (await chromium.connectOverCDP(address)).contexts()[0]!);
  }

  private constructor(child: ChildProcess, context: BrowserContext) {
    this.#process = child;
    this.context = context;
  }

  async open(url: string): Promise<Page> {
    const page = await this.context.newPage();
    page.on("pageerror", (error) => console.error(error));
    await page.goto(url);
    return page;
  }

  /** kill -9, for the browser and all its processes. */
  async kill(): Promise<void> {
    if (this.#process.exitCode !== null || this.#process.signalCode !== null) return;
    const ended = once(this.#process, "exit");
    process.kill(-this.#process.pid!, "SIGKILL");
    await ended;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.kill();
  }
}

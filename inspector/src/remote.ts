// The page's end of the worker.
import type { Status } from "savestone/inspect";
import type { Sessions } from "./worker/main.ts";

/** The worker's bundle, which the build puts here so that the page is one file. */
declare const WORKER_SOURCE: string;
declare const trustedTypes: {
  createPolicy(
    name: string,
    rules: { createScriptURL(): string },
  ): { createScriptURL(url: ""): string };
};

export interface Request {
  id: number;
  kind: keyof Sessions;
  method: string;
  args: unknown[];
}

export interface Reply {
  id: number;
  value?: unknown;
  failure?: { status: Status | undefined; message: string };
}

export class Failure extends Error {
  status: Status | undefined;
}

export type Remote<Kind extends keyof Sessions> = {
  [Method in keyof Sessions[Kind]]: Sessions[Kind][Method] extends (...args: infer A) => infer R
    ? (...args: A) => Promise<Awaited<R>>
    : never;
};

// The page's policy allows no other script address than this one.
const workerUrl = trustedTypes
  .createPolicy("worker", {
    createScriptURL: () =>
      URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" })),
  })
  .createScriptURL("");

let worker: Worker | undefined;

/** Ends the last file's worker, and with it its memory and its unanswered calls. */
export function connect<Kind extends keyof Sessions>(kind: Kind): Remote<Kind> {
  worker?.terminate();
  const own = new Worker(workerUrl);
  worker = own;
  const waiting = new Map<number, PromiseWithResolvers<unknown>>();
  const showBusy = () => document.body.classList.toggle("busy", waiting.size > 0);
  own.onmessage = ({ data: { id, value, failure } }: MessageEvent<Reply>) => {
    if (failure) waiting.get(id)?.reject(Object.assign(new Failure(), failure));
    else waiting.get(id)?.resolve(value);
    waiting.delete(id);
    showBusy();
  };
  own.onerror = (event) => {
    for (const call of waiting.values()) call.reject(new Failure(event.message));
  };

  let id = 0;
  const call = (method: string, ...args: unknown[]) => {
    const reply = Promise.withResolvers();
    waiting.set(++id, reply);
    own.postMessage({ id, kind, method, args } satisfies Request);
    showBusy();
    return reply.promise;
  };
  return new Proxy({} as Remote<Kind>, { get: (_, method: string) => call.bind(null, method) });
}

/** Runs one call at a time. Of those that pile up meanwhile, as from a held key, only the last. */
export function latest<A extends unknown[]>(work: (...args: A) => Promise<void>) {
  let next: A | undefined;
  let running: Promise<void> | undefined;
  const drain = async () => {
    try {
      for (let args = next; args; args = next) {
        next = undefined;
        await work(...args);
      }
    } finally {
      running = undefined;
    }
  };
  return (...args: A): Promise<void> => {
    next = args;
    running ??= drain();
    return running;
  };
}

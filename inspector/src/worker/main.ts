// The worker holds one file, and does all the work whose length depends on that file.
import { SavestoneError } from "savestone/inspect";
import type { Reply, Request } from "../remote.ts";
import { SaveSession } from "./save.ts";
import { TableSession } from "./table.ts";

const sessions = { save: new SaveSession(), table: new TableSession() };
export type Sessions = typeof sessions;

async function answer({ id, kind, method, args }: Request): Promise<Reply> {
  try {
    const session = sessions[kind];
    return { id, value: await Reflect.apply(Reflect.get(session, method), session, args) };
  } catch (error) {
    const status = error instanceof SavestoneError ? error.status : undefined;
    return { id, failure: { status, message: (error as Error).message } };
  }
}

let queue = Promise.resolve();
addEventListener("message", ({ data }: MessageEvent<Request>) => {
  queue = queue.then(async () => postMessage(await answer(data)));
});

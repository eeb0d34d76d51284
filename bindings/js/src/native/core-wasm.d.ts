// scripts/build.ts writes the module itself.
export function start(hooks: object): Promise<import("./engine.ts").Runtime>;
export const wasm: string;

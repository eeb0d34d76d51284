// What the library reports: failures, notes and descriptions of saves.

/** In the order of `svs_status`. */
export const statuses = [
  "ok",
  "absent",
  "damaged",
  "newer",
  "wrong key",
  "too large",
  "unreachable",
  "disk full",
  "busy",
  "conflict",
  "mismatch",
  "syntax",
  "migration failed",
  "exists",
  "misuse",
  "no memory",
  "unsupported",
  "pending",
] as const;

export type Status = (typeof statuses)[number];

/** Where a fault is. Text is empty, and numbers are 0, where they do not apply. */
export interface Place {
  readonly file: string;
  /** The value at fault, such as `player.bag[2].count`. */
  readonly path: string;
  readonly line: number;
  readonly column: number;
}

/** Every failure of the library. Tell them apart by `status`. */
export class SavestoneError extends Error implements Place {
  override readonly name = "SavestoneError";
  readonly status: Status;
  readonly file: string;
  readonly path: string;
  readonly line: number;
  readonly column: number;

  constructor(status: Status, message: string, details: Partial<Place> & ErrorOptions = {}) {
    super(message, details);
    this.status = status;
    this.file = details.file ?? "";
    this.path = details.path ?? "";
    this.line = details.line ?? 0;
    this.column = details.column ?? 0;
  }
}

/** In the order of `svs_note_kind`, which starts at 1. */
export const noteKinds = [
  "fault",
  "recovered",
  "repaired",
  "repair failed",
  "kept aside",
  "conflict",
  "not mirrored",
  "migrated",
  "imported",
  "safe change",
  "row renamed",
  "set aside",
  "returned",
  "row missing",
  "warning",
] as const;

/** Something worth knowing that did not stop the call. */
export interface Note extends Place {
  readonly kind: (typeof noteKinds)[number];
  readonly status: Status;
  /** What is wrong, without the place. */
  readonly reason: string;
  readonly message: string;
}

/** What a load menu shows without loading the save. */
export interface Summary {
  title: string;
  scene: string;
  playSeconds: number;
  fields: Record<string, string>;
  /** In any image format; empty if there is none. */
  thumbnail: Uint8Array;
}

/** One generation of a slot. */
export interface SaveInfo {
  readonly name: string;
  /** In a list, why this save cannot be loaded; otherwise "ok". */
  readonly status: Status;
  readonly version: number;
  /** From 1; 0 if the slot has no save yet. */
  readonly generation: number;
  readonly time: Date;
  readonly stable: boolean;
  readonly pinned: boolean;
  readonly newGame: boolean;
  readonly encrypted: boolean;
  readonly summary: Summary;
}

export interface Health {
  readonly healthy: boolean;
  readonly notes: Note[];
}

// The structs of <savestone/*.h>, under their C names so that a test can hold each against the
// headers. A bool is a byte, which keeps them blittable.
namespace Savestone.Native;

internal struct Reserved2 { public nint a, b; }

internal struct Reserved3 { public nint a, b, c; }

internal struct Reserved4 { public nint a, b, c, d; }

internal unsafe struct svs_error
{
    public Status status;
    public uint line, column;
    public fixed byte file[256], path[192], cause[320], message[816];
}

internal struct svs_allocator { public nint allocate, release, context; }

internal unsafe struct svs_span { public byte* data; public nuint size; }

internal unsafe struct svs_buffer
{
    public byte* data;
    public nuint size, capacity;
    public svs_allocator allocator;
}

internal unsafe struct svs_limits
{
    public ulong bytes, elements;
    public uint depth;
    public fixed uint reserved[3];
}

internal struct svs_note
{
    public NoteKind kind;
    public Status status;
    public uint line, column;
    public nint file, path, cause, message;
}

internal struct svs_jobs { public nint submit, context; public byte no_threads; }

internal enum Kind : byte
{
    Bool = 1, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, String, Bytes,
    Enum, Flags, Struct, Array, List, Map, Optional, Union, Any,
}

internal enum AnyKind : byte { Null, Bool, Int, Uint, Float, String }

internal unsafe struct svs_field
{
    public nint name;
    public svs_type* type;
    public nuint offset;
    public long tag;
    public nint was, initial, row_of, none, min, max;
    public uint number;
    public Wire wire;
    public byte required, unique, indirect;
    public Reserved2 reserved;
}

internal unsafe struct svs_type
{
    public Kind kind;
    public byte layout, nullable, count_size, capacity_size;
    public nint name;
    public nuint size, data_offset, count_offset, capacity_offset, limit;
    public svs_type* element;
    public nint fields;
    public nuint field_count;
    public nint key, removed, hooks, cache;
    public Reserved2 reserved;
}

internal unsafe struct svs_value { public svs_type* type; public nint data; public nuint row; }

internal struct svs_read_options
{
    public nint allocator;
    public svs_limits limits;
    public nint file;
    public byte subset, replace;
    public Reserved4 reserved;
}

internal struct svs_bytes_options { public int compression; public svs_limits limits; public Reserved4 reserved; }

internal struct svs_json_options { public uint indent; public svs_limits limits; public Reserved4 reserved; }

internal unsafe struct svs_entry_type { public nint key; public svs_type* type; }

// ---- Stores ----

internal struct svs_step { public uint from, to; public nint run, name, context; public Reserved2 reserved; }

internal struct svs_encryption
{
    public nint key, old_keys;
    public nuint old_key_count;
    public byte accept_plaintext;
    public Reserved2 reserved;
}

internal struct svs_store_options
{
    public nint game, folder, backend;
    public uint version, keep;
    public nint steps;
    public nuint step_count;
    public nint legacy, context;
    public svs_encryption encryption;
    public nint allocator;
    public svs_limits limits;
    public svs_jobs jobs;
    public nint clock;
    public byte compress, read_only, any_version, file_names;
    public Reserved4 reserved;
}

internal struct svs_slot_options
{
    public byte new_game, must_exist, read_only, stepwise;
    public ulong generation;
    public Reserved4 reserved;
}

internal struct svs_custom_field { public nint name, value; }

internal unsafe struct svs_summary
{
    public nint title, scene;
    public double play_seconds;
    public svs_custom_field* fields;
    public nuint field_count;
    public svs_span thumbnail;
    public Reserved2 reserved;
}

internal struct svs_save_options { public byte snapshot, pin; public Reserved4 reserved; }

internal struct svs_save_info
{
    public nint name;
    public Status status;
    public uint version;
    public ulong generation;
    public long time;
    public byte stable, pinned, new_game, encrypted;
    public svs_summary summary;
    public Reserved2 reserved;
}

internal unsafe struct svs_saves { public svs_save_info* items; public nuint count; }

internal enum EventKind { Opened = 1, Saved, SaveFailed, Recovered, Conflict, Listed }

internal unsafe struct svs_event
{
    public EventKind kind;
    public Status status;
    public nint slot;
    public svs_error* error;
    public ulong generation;
    public long time;
    public uint version, requests;
    public byte stable;
    public svs_saves* saves;
    public Reserved2 reserved;
}

internal struct svs_autosave_options
{
    public double interval, spacing;
    public nint collect, context;
    public Reserved4 reserved;
}

// ---- Scenes ----

internal struct svs_spawn { public nint prefab; public ulong id; }

internal struct svs_scene_options { public nint spawn, context; public Reserved4 reserved; }

internal unsafe struct svs_component
{
    public nint name;
    public svs_value value;
    public svs_type* type;
    public nint snapshot, restore, context;
    public byte replace;
    public Reserved2 reserved;
}

internal struct svs_object_options
{
    public nint path, prefab;
    public ulong id;
    public nint components;
    public nuint component_count;
    public nint owner, resolve;
    public Reserved3 reserved;
}

internal struct svs_registration { public ulong @object, id; public Origin origin; }

// ---- Tables ----

internal struct svs_files { public nint read, release, list, stamp, context; }

internal unsafe struct svs_table_options
{
    public svs_type* type;
    public nint key, encoding, sheet, dialect, comment;
    public uint names_row, types_row, data_row;
    public byte separator, @decimal, continuation, constants, text, subset, keep_faulty;
    public nint columns;
    public nuint column_count;
    public uint most_rows, most_columns;
    public svs_limits limits;
    public nint report, workbooks, files, allocator;
    public Reserved4 reserved;
}

internal struct svs_tables_options
{
    public nint folder, pack, overlays;
    public nuint overlay_count;
    public svs_table_options defaults;
    public uint watch_milliseconds;
    public nint reloaded, context;
    public svs_jobs jobs;
    public Reserved4 reserved;
}

internal struct svs_term { public nint text; public double number; }

internal struct svs_condition { public nint column; public Is @is; public svs_term term; }

internal struct svs_query
{
    public nint where;
    public nuint where_count;
    public nint order_by, keep, context;
    public int offset;
    public Reserved2 reserved;
}

// ---- Sync ----

internal unsafe struct svs_transfer
{
    public nint name;
    public svs_span bytes;
    public nint replaces;
    public fixed byte tag[128];
    public nint found, receive, proceed;
}

internal struct svs_transport { public nint list, get, put, context; public Reserved4 reserved; }

internal struct svs_sync_options { public nint transport; public Reserved4 reserved; }

internal struct svs_sync_slot
{
    public nint name, file;
    public SyncOutcome outcome;
    public Status status;
    public nint message;
    public Reserved2 reserved;
}

internal unsafe struct svs_sync_result
{
    public Status status;
    public nint message;
    public svs_sync_slot* slots;
    public nuint slot_count;
    public Reserved2 reserved;
}

internal struct svs_sync_progress { public uint slots_done, slot_count; public ulong bytes_done, byte_count; }

internal struct svs_http_request { public nint method, name, page; public ulong size; }

internal struct svs_http_options
{
    public nint presign, context, url, ca_file;
    public uint timeout_ms, attempts, backoff_ms;
    public nint allocator;
    public Reserved4 reserved;
}

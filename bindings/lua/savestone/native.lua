-- The C library: its declarations, finding it, and turning its errors into Lua's.
local ffi = require("ffi")

ffi.cdef([[
typedef int32_t svs_status;
typedef struct svs_store svs_store;
typedef struct svs_slot svs_slot;
typedef struct svs_schema svs_schema;
typedef struct svs_document svs_document;
typedef struct svs_report svs_report;
typedef struct svs_table svs_table;
typedef struct svs_tables svs_tables;
typedef struct svs_type svs_type;

typedef struct {
    svs_status status; uint32_t line, column; char file[256], path[192], cause[320], message[816];
} svs_error;
typedef struct { const char *data; size_t size; } svs_span;
typedef struct { char *data; size_t size, capacity; void *allocator[3]; } svs_buffer;
typedef struct { uint64_t bytes, elements; uint32_t depth, reserved[3]; } svs_limits;
typedef struct { void *submit, *context; bool no_threads; } svs_jobs;
typedef struct {
    int32_t kind; svs_status status; uint32_t line, column; const char *file, *path, *cause, *message;
} svs_note;
typedef struct {
    const char *name; const svs_type *type; size_t offset; int64_t tag;
    const char *was, *initial, *row_of, *none, *min, *max;
    uint32_t number; uint8_t wire; bool required, unique, indirect; const void *reserved[2];
} svs_field;
struct svs_type {
    uint8_t kind, layout; bool nullable; uint8_t count_size, capacity_size; const char *name;
    size_t size, data_offset, count_offset, capacity_offset, limit;
    const svs_type *element; const svs_field *fields; size_t field_count;
    const char *key, *removed; const void *hooks, *cache, *reserved[2];
};
typedef struct { const svs_type *type; void *data; size_t row; } svs_value;
typedef struct { int32_t compression; svs_limits limits; const void *reserved[4]; } svs_bytes_options;
typedef struct {
    uint32_t from, to; void *run; const char *name; void *context; const void *reserved[2];
} svs_step;
typedef struct {
    const void *key, *old_keys; size_t old_key_count; bool accept_plaintext; const void *reserved[2];
} svs_encryption;
typedef struct {
    const char *game, *folder; const void *backend; uint32_t version, keep;
    const svs_step *steps; size_t step_count; void *legacy, *context; svs_encryption encryption;
    const void *allocator; svs_limits limits; svs_jobs jobs; void *clock;
    bool compress, read_only, any_version, file_names; const void *reserved[4];
} svs_store_options;
typedef struct {
    bool new_game, must_exist, read_only, stepwise; uint64_t generation; const void *reserved[4];
} svs_slot_options;
typedef struct { bool snapshot, pin; const void *reserved[4]; } svs_save_options;
typedef struct { const char *name, *value; } svs_custom_field;
typedef struct {
    const char *title, *scene; double play_seconds; const svs_custom_field *fields;
    size_t field_count; svs_span thumbnail; const void *reserved[2];
} svs_summary;
typedef struct {
    const char *name; svs_status status; uint32_t version; uint64_t generation; int64_t time;
    bool stable, pinned, new_game, encrypted; svs_summary summary; const void *reserved[2];
} svs_save_info;
typedef struct { const svs_save_info *items; size_t count; } svs_saves;
typedef struct {
    int32_t kind; svs_status status; svs_slot *slot; const svs_error *error; uint64_t generation;
    int64_t time; uint32_t version, requests; bool stable; const svs_saves *saves;
    const void *reserved[2];
} svs_event;
typedef svs_status (*svs_collect)(svs_slot *, void *, svs_error *);
typedef struct {
    double interval, spacing; svs_collect collect; void *context; const void *reserved[4];
} svs_autosave_options;
typedef struct {
    const svs_type *type; const char *key, *encoding, *sheet, *dialect, *comment;
    uint32_t names_row, types_row, data_row; char separator, decimal;
    bool continuation, constants, text, subset, keep_faulty; const void *columns; size_t column_count;
    uint32_t most_rows, most_columns; svs_limits limits;
    const void *report, *workbooks, *files, *allocator, *reserved[4];
} svs_table_options;

const char *svs_status_name(svs_status);
const char *svs_kind_name(uint8_t);
svs_status svs_fail(svs_error *, svs_status, const char *, ...);
size_t svs_report_count(const svs_report *);
const svs_note *svs_report_at(const svs_report *, size_t);
svs_report *svs_report_create(const void *);
void svs_report_destroy(svs_report *);

const svs_type *svs_basic_type(uint8_t);
svs_schema *svs_schema_create(const void *);
void svs_schema_destroy(svs_schema *);
svs_type *svs_schema_add(svs_schema *, const svs_type *);
void svs_schema_add_field(svs_schema *, svs_type *, const svs_field *);
svs_status svs_schema_finish(svs_schema *, const svs_type *, svs_error *);
svs_status svs_type_to_bytes(const svs_type *, svs_buffer *, svs_error *);

svs_status svs_document_create(const svs_type *, const void *, svs_document **, svs_error *);
svs_status svs_document_infer(const void *, const void *, svs_document **, svs_error *);
svs_status svs_document_from_bytes(svs_span, const void *, svs_document **, svs_error *);
svs_value svs_document_value(const svs_document *);
const void *svs_document_allocator(svs_document *);
void svs_document_destroy(svs_document *);
typedef struct {
    const void *allocator; svs_limits limits; const char *file; bool subset, replace;
    const void *reserved[4];
} svs_read_options;
svs_status svs_flat_write(svs_value, const void *, svs_buffer *, svs_error *);
svs_status svs_flat_import(svs_span, const svs_type *, const void *, svs_document **, svs_error *);
svs_status svs_to_bytes(svs_value, const svs_bytes_options *, svs_buffer *, svs_error *);
svs_status svs_from_bytes(svs_span, svs_value, const svs_read_options *, svs_error *);
svs_status svs_json_write(svs_value, const void *, svs_buffer *, svs_error *);
svs_status svs_json_read(svs_span, svs_value, const svs_read_options *, svs_error *);
svs_status svs_json_import(svs_span, const void *, svs_document **, svs_error *);
void svs_buffer_free(svs_buffer *);

svs_store *svs_store_open(const svs_store_options *, svs_error *);
void svs_store_close(svs_store *);
bool svs_store_poll(svs_store *, svs_event *);
bool svs_store_busy(const svs_store *);
svs_status svs_store_flush(svs_store *, svs_error *);
svs_status svs_store_list(svs_store *, svs_saves **, svs_error *);
svs_status svs_store_find(svs_store *, const char *, svs_error *);
svs_status svs_store_copy(svs_store *, const char *, const char *, svs_error *);
svs_status svs_store_rename(svs_store *, const char *, const char *, svs_error *);
svs_status svs_store_delete(svs_store *, const char *, svs_error *);
void svs_saves_free(svs_saves *);

svs_slot *svs_slot_open_with(svs_store *, const char *, const svs_slot_options *, svs_error *);
void svs_slot_close(svs_slot *);
const svs_report *svs_slot_report(const svs_slot *);
const svs_save_info *svs_slot_info(const svs_slot *);
bool svs_slot_is_new(const svs_slot *);
svs_status svs_migration_import(svs_slot *, uint32_t, svs_error *);
svs_status svs_migration_next(svs_slot *, const svs_step **, svs_error *);
svs_status svs_migration_fail(svs_slot *, const char *, svs_error *);
svs_status svs_get_with(svs_slot *, const char *, svs_value, const svs_read_options *, svs_error *);
svs_status svs_get_document(svs_slot *, const char *, svs_document **, svs_error *);
svs_status svs_put(svs_slot *, const char *, svs_value, svs_error *);
svs_status svs_remove(svs_slot *, const char *, svs_error *);
svs_status svs_move(svs_slot *, const char *, const char *, svs_error *);
bool svs_has(const svs_slot *, const char *);
const char *svs_next_key(svs_slot *, const char *, const char *);
svs_status svs_put_summary(svs_slot *, const svs_summary *, svs_error *);
svs_status svs_save(svs_slot *, const svs_save_options *, svs_error *);
svs_status svs_save_async(svs_slot *, const svs_save_options *, svs_error *);
svs_status svs_autosave_start(svs_slot *, const svs_autosave_options *, svs_error *);
void svs_autosave_stop(svs_slot *);
void svs_autosave_now(svs_slot *);
void svs_autosave_hold(svs_slot *);
void svs_autosave_release(svs_slot *);
svs_status svs_slot_history(svs_slot *, svs_saves **, svs_error *);
svs_status svs_slot_revert(svs_slot *, svs_error *);
svs_status svs_slot_new_game(svs_slot *, svs_error *);
svs_status svs_slot_restore(svs_slot *, uint64_t, svs_error *);
svs_status svs_slot_restore_stable(svs_slot *, svs_error *);
svs_status svs_slot_restore_backup(svs_slot *, svs_error *);
svs_status svs_slot_conflicts(svs_slot *, svs_saves **, svs_error *);
svs_status svs_slot_resolve(svs_slot *, const svs_save_info *, svs_error *);

svs_table *svs_table_load(const char *, const svs_table_options *, svs_error *);
svs_table *svs_table_parse(const char *, size_t, const char *, const svs_table_options *, svs_error *);
void svs_table_release(svs_table *);
svs_value svs_table_value(const svs_table *);
int32_t svs_table_find(const svs_table *, int64_t);
int32_t svs_table_find_text(const svs_table *, const char *);
const void *svs_xlsx_reader(void);
]])

local native = {}

--- Loads libsavestone or one of its components: from package.cpath, as Lua's own C modules are, or
--- else from the system's folders.
---@param name string
function native.library(name)
    local path = package.searchpath("lib" .. name, package.cpath) or package.searchpath(name, package.cpath)
    return ffi.load(path or name)
end

local C = native.library("savestone")
native.C = C

local ctypes = {}

--- ffi.new that parses each name once, for a struct whose members the type checker cannot know.
---@param name string
---@return any
function native.new(name, ...)
    ctypes[name] = ctypes[name] or ffi.typeof(name)
    return ffi.new(ctypes[name], ...)
end

--- ffi.gc, likewise.
---@type fun(pointer: ffi.cdata*, free: function): any
native.own = ffi.gc

--- Every call's last argument. One is enough, since it is read at once.
native.error = native.new("svs_error")

---@param pointer ffi.cdata*
---@return string?
function native.string(pointer)
    return pointer ~= nil and ffi.string(pointer) or nil
end

---@param status integer
---@return string
function native.status_name(status)
    return ffi.string(C.svs_status_name(status))
end

--- The last failure, as Lua's io functions give theirs.
---@return nil, string message, string status
function native.failure()
    return nil, ffi.string(native.error.message), native.status_name(native.error.status)
end

---@param status integer
---@return true?, string? message, string? status
function native.result(status)
    if status == 0 then
        return true
    end
    return native.failure()
end

--- A name for C, where a zero byte would end it early and make it another name.
---@param text string
---@return string
function native.name(text)
    if type(text) ~= "string" or text:find("\0", 1, true) then
        error("a name must be a string with no zero byte in it", 3)
    end
    return text
end

local Span = ffi.typeof("svs_span")

---@param bytes string Must stay referenced while the span is used.
function native.span(bytes)
    return Span(bytes, #bytes)
end

---@return any
function native.buffer()
    return ffi.gc(ffi.new("svs_buffer"), C.svs_buffer_free)
end

return native

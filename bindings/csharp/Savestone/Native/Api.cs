using System.Runtime.InteropServices;

namespace Savestone.Native;

/// <summary>The functions of the C headers. Text goes in as UTF-8 that ends in a zero byte.</summary>
internal static unsafe class Api
{
    // With the prefix on Windows too, where savestone.dll would be this assembly.
    private const string Core = "libsavestone";
    private const string Encryption = "libsavestone_encryption";
    private const string Xlsx = "libsavestone_xlsx";
    private const string Http = "libsavestone_http";

    [DllImport(Core)] public static extern nint svs_arena_create(nint parent);
    [DllImport(Core)] public static extern nint svs_arena_allocator(nint arena);
    [DllImport(Core)] public static extern void svs_arena_reset(nint arena);
    [DllImport(Core)] public static extern void svs_arena_destroy(nint arena);
    [DllImport(Core)] public static extern void svs_buffer_free(svs_buffer* buffer);
    [DllImport(Core)] public static extern nint svs_report_create(nint allocator);
    [DllImport(Core)] public static extern void svs_report_clear(nint report);
    [DllImport(Core)] public static extern void svs_report_destroy(nint report);
    [DllImport(Core)] public static extern nuint svs_report_count(nint report);
    [DllImport(Core)] public static extern svs_note* svs_report_at(nint report, nuint index);

    [DllImport(Core)] public static extern svs_type* svs_basic_type(Kind kind);
    [DllImport(Core)] public static extern nint svs_schema_create(nint allocator);
    [DllImport(Core)] public static extern void svs_schema_destroy(nint schema);
    [DllImport(Core)] public static extern svs_type* svs_schema_add(Owned schema, in svs_type type);
    [DllImport(Core)] public static extern void svs_schema_add_field(Owned schema, svs_type* type, in svs_field field);
    [DllImport(Core)] public static extern Status svs_schema_finish(Owned schema, svs_type* root, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_schema_dump(
        uint version, nint entries, nuint count, svs_buffer* json, out svs_error error);

    [DllImport(Core)]
    public static extern Status svs_flat_write(
        svs_value value, in svs_limits limits, svs_buffer* flat, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_copy(
        svs_value from, svs_value value, in svs_read_options options, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_to_bytes(
        svs_value value, in svs_bytes_options options, svs_buffer* bytes, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_from_bytes(
        svs_span bytes, svs_value value, in svs_read_options options, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_json_write(
        svs_value value, in svs_json_options options, svs_buffer* json, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_json_read(
        svs_span json, svs_value value, in svs_read_options options, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_protobuf_write(
        svs_value value, nint proto, svs_buffer* bytes, nint options, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_protobuf_read(
        svs_span bytes, svs_value value, nint proto, in svs_read_options options, out svs_error error);
    [DllImport(Core)] public static extern Status svs_csv_write(svs_value rows, svs_buffer* text, out svs_error error);
    [DllImport(Core)] public static extern svs_value svs_document_value(Owned document);
    [DllImport(Core)] public static extern void svs_document_destroy(nint document);

    [DllImport(Core)] public static extern nint svs_store_open(in svs_store_options options, out svs_error error);
    [DllImport(Core)] public static extern void svs_store_close(nint store);
    [DllImport(Core)] public static extern nint svs_store_storage(Owned store);
    [DllImport(Core)] public static extern byte svs_store_poll(Owned store, out svs_event happened);
    [DllImport(Core)] public static extern byte svs_store_busy(Owned store);
    [DllImport(Core)] public static extern Status svs_store_flush(Owned store, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_store_list(Owned store, out svs_saves* saves, out svs_error error);
    [DllImport(Core)] public static extern Status svs_store_list_async(Owned store, out svs_error error);
    [DllImport(Core)] public static extern void svs_saves_free(nint saves);
    [DllImport(Core)] public static extern Status svs_store_find(Owned store, byte[] name, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_store_copy(Owned store, byte[] from, byte[] to, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_store_rename(Owned store, byte[] from, byte[] to, out svs_error error);
    [DllImport(Core)] public static extern Status svs_store_delete(Owned store, byte[] name, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_store_add_image(Owned store, byte[] name, svs_span image, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_store_verify(Owned store, byte[] name, Owned report, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_store_repair(Owned store, byte[] name, Owned report, out svs_error error);

    [DllImport(Core)]
    public static extern nint svs_slot_open_with(
        Owned store, byte[] name, in svs_slot_options options, out svs_error error);
    [DllImport(Core)]
    public static extern nint svs_slot_open_async(
        Owned store, byte[] name, in svs_slot_options options, out svs_error error);
    [DllImport(Core)] public static extern void svs_slot_close(nint slot);
    [DllImport(Core)] public static extern nint svs_slot_report(nint slot);
    [DllImport(Core)] public static extern float svs_slot_progress(nint slot);
    [DllImport(Core)] public static extern svs_save_info* svs_slot_info(nint slot);
    [DllImport(Core)]
    public static extern Status svs_get_with(
        nint slot, byte[] key, svs_value value, in svs_read_options options, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_get_document(nint slot, byte[] key, out nint document, out svs_error error);
    [DllImport(Core)] public static extern Status svs_put(nint slot, byte[] key, svs_value value, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_amend(nint slot, byte[] key, svs_value value, out svs_error error);
    [DllImport(Core)] public static extern Status svs_remove(nint slot, byte[] key, out svs_error error);
    [DllImport(Core)] public static extern Status svs_move(nint slot, byte[] from, byte[] to, out svs_error error);
    [DllImport(Core)] public static extern byte svs_has(nint slot, byte[] key);
    [DllImport(Core)] public static extern nint svs_next_key(nint slot, byte[] prefix, nint after);
    [DllImport(Core)]
    public static extern Status svs_put_summary(nint slot, in svs_summary summary, out svs_error error);
    [DllImport(Core)] public static extern Status svs_save(nint slot, in svs_save_options options, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_save_async(nint slot, in svs_save_options options, out svs_error error);
    [DllImport(Core)] public static extern Status svs_save_as(nint slot, byte[] name, out svs_error error);
    [DllImport(Core)] public static extern Status svs_slot_image(nint slot, svs_buffer* image, out svs_error error);
    [DllImport(Core)] public static extern Status svs_slot_revert(nint slot, out svs_error error);
    [DllImport(Core)] public static extern Status svs_slot_new_game(nint slot, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_slot_history(nint slot, out svs_saves* saves, out svs_error error);
    [DllImport(Core)] public static extern Status svs_slot_restore(nint slot, ulong generation, out svs_error error);
    [DllImport(Core)] public static extern Status svs_slot_restore_stable(nint slot, out svs_error error);
    [DllImport(Core)] public static extern Status svs_slot_restore_backup(nint slot, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_slot_pin(nint slot, ulong generation, byte pinned, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_slot_conflicts(nint slot, out svs_saves* saves, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_slot_resolve(nint slot, svs_save_info* chosen, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_slot_reconcile(
        nint slot, nint resolve, nint context, Owned report, out svs_error error);
    [DllImport(Core)] public static extern byte svs_slot_is_new(nint slot);
    [DllImport(Core)]
    public static extern Status svs_migration_next(nint slot, out svs_step* step, out svs_error error);
    [DllImport(Core)] public static extern Status svs_migration_fail(nint slot, byte[] cause, out svs_error error);
    [DllImport(Core)] public static extern Status svs_migration_import(nint slot, uint version, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_autosave_start(nint slot, in svs_autosave_options options, out svs_error error);
    [DllImport(Core)] public static extern void svs_autosave_stop(nint slot);
    [DllImport(Core)] public static extern void svs_autosave_now(nint slot);
    [DllImport(Core)] public static extern void svs_autosave_hold(nint slot);
    [DllImport(Core)] public static extern void svs_autosave_release(nint slot);

    [DllImport(Core)]
    public static extern nint svs_scene_open(nint slot, byte[] name, in svs_scene_options options, out svs_error error);
    [DllImport(Core)] public static extern Status svs_scene_close(nint scene, out svs_error error);
    [DllImport(Core)] public static extern byte svs_scene_is_stale(nint scene);
    [DllImport(Core)] public static extern Status svs_scene_reset(nint slot, byte[] name, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_scene_register(
        nint scene, in svs_object_options options, out svs_registration found, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_scene_restore(
        nint scene, uint microseconds, out float progress, out svs_error error);
    [DllImport(Core)] public static extern byte svs_scene_next_spawn(nint scene, out svs_spawn spawn);
    [DllImport(Core)] public static extern nint svs_scene_find(nint scene, ulong id);
    [DllImport(Core)] public static extern ulong svs_placed_id(byte[] scene, byte[] path);
    [DllImport(Core)] public static extern Status svs_snapshot_put(nint snapshot, svs_value state, out svs_error error);
    [DllImport(Core)] public static extern Status svs_object_unregister(nint scene, ulong handle, out svs_error error);
    [DllImport(Core)] public static extern Status svs_object_destroy(nint scene, ulong handle, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_object_move(
        nint scene, ulong handle, byte[] to, byte[]? prefab, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_object_attach(
        nint scene, ulong handle, in svs_component component, out Origin origin, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_object_detach(
        nint scene, ulong handle, byte[] component, byte forget, out svs_error error);

    [DllImport(Core)]
    public static extern nint svs_table_load(byte[] path, in svs_table_options options, out svs_error error);
    [DllImport(Core)]
    public static extern nint svs_table_parse(
        byte[] bytes, nuint size, byte[] file, in svs_table_options options, out svs_error error);
    [DllImport(Core)] public static extern void svs_table_release(nint table);
    [DllImport(Core)] public static extern nint svs_table_name(Owned table);
    [DllImport(Core)] public static extern int svs_table_row_count(Owned table);
    [DllImport(Core)] public static extern int svs_table_column_count(Owned table);
    [DllImport(Core)] public static extern svs_field* svs_table_field(Owned table, int column);
    [DllImport(Core)] public static extern int svs_table_find(Owned table, long id);
    [DllImport(Core)] public static extern int svs_table_find_text(Owned table, byte[] id);
    [DllImport(Core)]
    public static extern Status svs_table_select(
        Owned table, in svs_query query, [Out] int[] rows, int limit, out int count, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_table_format(
        Owned table, int row, int column, svs_buffer* text, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_table_get(
        Owned table, byte[] id, byte[]? column, out svs_value value, out svs_error error);
    [DllImport(Core)] public static extern svs_value svs_table_value(Owned table);
    [DllImport(Core)]
    public static extern nint svs_table_translate(Owned table, nint id, byte[] language, byte[]? fallback);
    [DllImport(Core)] public static extern nint svs_tables_open(in svs_tables_options options, out svs_error error);
    [DllImport(Core)] public static extern void svs_tables_close(nint tables);
    [DllImport(Core)]
    public static extern Status svs_tables_define(
        Owned tables, byte[] name, in svs_table_options options, out svs_error error);
    [DllImport(Core)] public static extern nuint svs_tables_count(Owned tables);
    [DllImport(Core)] public static extern nint svs_tables_name(Owned tables, nuint index);
    [DllImport(Core)] public static extern nint svs_tables_get(Owned tables, byte[] name, out svs_error error);
    [DllImport(Core)] public static extern nuint svs_tables_poll(Owned tables);
    [DllImport(Core)] public static extern Status svs_tables_reload(Owned tables, out svs_error error);
    [DllImport(Core)] public static extern Status svs_tables_check(Owned tables, out svs_error error);
    [DllImport(Core)] public static extern Status svs_tables_pack(Owned tables, svs_buffer* pack, out svs_error error);
    [DllImport(Core)]
    public static extern Status svs_tables_resolve(nint tables, nint table, nint id, nint current, svs_error* error);

    [DllImport(Core)]
    public static extern nint svs_sync_open(nint storage, in svs_sync_options options, out svs_error error);
    [DllImport(Core)] public static extern void svs_sync_close(nint sync);
    [DllImport(Core)] public static extern void svs_sync_start(Owned sync);
    [DllImport(Core)] public static extern svs_sync_result* svs_sync_poll(Owned sync);
    [DllImport(Core)] public static extern byte svs_sync_busy(Owned sync, out svs_sync_progress progress);

    [DllImport(Encryption)]
    public static extern nint svs_key_create(byte[] secret, nuint size, nint allocator, out svs_error error);
    [DllImport(Encryption)] public static extern void svs_key_destroy(nint key);
    [DllImport(Xlsx)] public static extern nint svs_xlsx_reader();
    [DllImport(Http)] public static extern nint svs_http_open(in svs_http_options options, out svs_error error);
    [DllImport(Http)] public static extern nint svs_http_transport(Owned http);
    [DllImport(Http)] public static extern void svs_http_close(nint http);
}

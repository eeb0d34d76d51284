// The C functions that the modules export. native/CMakeLists.txt reads these lists.

export const coreFunctions = [
  "calloc", "malloc", "free", "svs_fail", "svs_buffer_free", "svs_report_create", "svs_report_destroy",
  "svs_report_count", "svs_report_at", "svs_basic_type", "svs_type_to_bytes", "svs_schema_create",
  "svs_schema_destroy", "svs_schema_add", "svs_schema_add_field", "svs_schema_finish", "svs_copy",
  "svs_document_create", "svs_document_infer", "svs_document_value", "svs_document_allocator",
  "svs_document_destroy", "svs_flat_write", "svs_flat_import", "svs_json_write", "svs_to_bytes",
  "svs_from_bytes", "svs_document_from_bytes", "svs_memory_backend", "svs_browser_backend",
  "svs_backend_destroy", "svs_save_folder", "svs_store_open", "svs_store_close", "svs_store_poll",
  "svs_store_busy", "svs_store_flush", "svs_store_list_async", "svs_store_find", "svs_store_copy",
  "svs_store_rename", "svs_store_delete", "svs_store_add_image", "svs_store_verify", "svs_store_repair",
  "svs_saves_free", "svs_slot_open_async", "svs_slot_close", "svs_slot_report", "svs_slot_info",
  "svs_slot_image", "svs_slot_revert", "svs_slot_new_game", "svs_slot_history", "svs_slot_restore",
  "svs_slot_restore_stable", "svs_slot_restore_backup", "svs_slot_pin", "svs_slot_conflicts",
  "svs_slot_resolve", "svs_slot_is_new", "svs_get_with", "svs_get_document", "svs_put", "svs_remove",
  "svs_move", "svs_has", "svs_next_key", "svs_put_summary", "svs_save_async", "svs_save_as",
  "svs_migration_next", "svs_migration_fail", "svs_migration_import", "svs_autosave_start",
  "svs_autosave_stop", "svs_autosave_now", "svs_autosave_hold", "svs_autosave_release",
] as const;

export const fullFunctions = [
  "svs_key_create", "svs_key_destroy", "svs_slot_open_with", "svs_save", "svs_entry_size", "svs_at",
  "svs_diff", "svs_json_set", "svs_xlsx_reader", "svs_csv_write", "svs_table_parse", "svs_table_release",
  "svs_table_row_count", "svs_table_column_count", "svs_table_field", "svs_table_find_key",
  "svs_table_select", "svs_table_format", "svs_table_row_value", "svs_table_value", "svs_table_place",
  "svs_table_locate", "svs_table_translate",
] as const;

export type FunctionName = (typeof coreFunctions)[number] | (typeof fullFunctions)[number];

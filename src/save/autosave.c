// Bound values, and deciding when to save unasked.
#include "save/jobs.h"

enum { DEFAULT_INTERVAL = 60, DEFAULT_SPACING = 1, LONGEST_RETRY = 60 };

static int64_t ticks_after(int64_t now, double seconds) {
    constexpr double longest = 1e8;
    if (!(seconds > 0)) return now;
    return (int64_t)((uint64_t)now + (uint64_t)((seconds < longest ? seconds : longest) * 1e9));
}

// ---- Collecting ---------------------------------------------------------------------------------

svs_status svs_bind(svs_slot *slot, const char *key, svs_value value, svs_error *error) {
    TRY(svs__slot_check(slot, error));
    if (!value.type || !value.data) return svs_fail(error, SVS_MISUSE, "the value to bind is null");
    entry_table *table = &slot->open->entries;
    slot_autosave *autosave = &slot->open->autosave;
    TRY(svs__type_check(value.type, table->allocator, error));
    slot_entry *entry = nullptr;
    TRY(svs__entry_place(table, key, &entry, error));
    if (!entry->bound_at) {
        if (!LIST_PUSH(table->allocator, &autosave->bound, (bound_value){.entry = entry}))
            return svs__no_memory(error);
        entry->bound_at = (uint32_t)autosave->bound.count;
    }
    autosave->bound.items[entry->bound_at - 1].value = value;
    return SVS_OK;
}

void svs_unbind(svs_slot *slot, const char *key) {
    if (!key || svs__slot_check(slot, nullptr) != SVS_OK) return;
    const map_entry *found = svs__map_find(&slot->open->entries.by_key, key, strlen(key));
    slot_entry *entry = found ? found->pointer : nullptr;
    if (!entry || !entry->bound_at) return;
    slot_autosave *autosave = &slot->open->autosave;
    const bound_value last = autosave->bound.items[--autosave->bound.count];
    autosave->bound.items[entry->bound_at - 1] = last;
    last.entry->bound_at = entry->bound_at;
    entry->bound_at = 0;
}

static svs_status put_bound_value(open_slot *slot, const bound_value *bound, svs_error *error) {
    const slot_entry *entry = bound->entry;
    if (!entry->content || entry->failed_read || entry->known_in == slot->entries.epoch)
        return svs_put(slot->handle, entry->key, bound->value, error);
    svs_fail(error, SVS_MISUSE,
             "is bound, but has not been read since the slot was opened, reverted or restored, so "
             "it is not overwritten. Get it first");
    return svs__in_field(SVS_MISUSE, entry->key, error);
}

static svs_status collect_game_state(open_slot *slot, svs_error *error) {
    const slot_autosave *autosave = &slot->autosave;
    if (autosave->options.collect) {
        error->status = SVS_OK;
        slot->store->callbacks++;
        const svs_status status =
            autosave->options.collect(slot->handle, autosave->options.context, error);
        slot->store->callbacks--;
        TRY(svs__explain_callback(status, "the collect callback", error));
    }
    for (size_t i = 0; i < autosave->bound.count; i++)
        TRY(put_bound_value(slot, &autosave->bound.items[i], error));
    return SVS_OK;
}

svs_status svs__slot_collect(svs_slot *slot, svs_error *error) {
    open_slot *open = slot->open;
    svs_error failure;
    // While steps run, the game's own state belongs to the save that is being replaced.
    svs_status status = open->phase == SLOT_READY ? collect_game_state(open, &failure) : SVS_OK;
    if (status == SVS_OK) status = svs__collect_observers(open, &failure);
    if (svs__in_file(status, open->file.text, &failure) == SVS_OK) return SVS_OK;
    return svs__pass_error(&failure, error);
}

// ---- Timing -------------------------------------------------------------------------------------

/// The game's own clock may jump back. The timers then keep the time that they had left.
static int64_t autosave_clock(open_slot *slot) {
    slot_autosave *autosave = &slot->autosave;
    const int64_t now = svs__store_ticks(slot->store);
    if (now < autosave->last_seen) {
        const int64_t jump = autosave->last_seen - now;
        autosave->snapshot_at -= jump;
        autosave->wanted_at -= jump;
        autosave->retry_at -= jump;
    }
    return autosave->last_seen = now;
}

static bool autosave_is_due(const slot_autosave *autosave, int64_t now) {
    if (autosave->failures) return now >= autosave->retry_at;
    if (autosave->wanted && now >= autosave->wanted_at) return true;
    return autosave->running && autosave->options.interval > 0 && now >= autosave->snapshot_at;
}

void svs__autosave_ended(open_slot *slot, save_request request, svs_status status) {
    slot_autosave *autosave = &slot->autosave;
    if (status == SVS_OK) autosave->failures = 0;
    if (status == SVS_OK || !request.automatic || !slot->handle->open) return;
    autosave->wanted |= request.stable;
    const unsigned seconds = ++autosave->failures < 6 ? 1U << autosave->failures : LONGEST_RETRY;
    autosave->retry_at = ticks_after(autosave_clock(slot), seconds);
}

static svs_status save_if_changed(open_slot *slot, save_request request, svs_error *error) {
    TRY(svs__slot_collect(slot->handle, error));
    // A snapshot may hold the changes already, but only a stable save can be gone back to.
    const bool last_is_snapshot = slot->job_count || (slot->info.generation && !slot->info.stable);
    if (slot->entries.changed || (request.stable && last_is_snapshot))
        return svs__commit_staged(slot, request, error);
    slot->autosave.failures = 0;
    return SVS_OK;
}

void svs__autosave_poll(open_slot *slot, bool hurry) {
    slot_autosave *autosave = &slot->autosave;
    if (!autosave->running && !autosave->wanted) return;
    if (slot->phase != SLOT_READY || autosave->holds) return;
    const int64_t now = autosave_clock(slot);
    if (!hurry && (slot->job_count || !autosave_is_due(autosave, now))) return;

    const save_request request = {
        .stable = autosave->wanted, .automatic = true, .background = true};
    const double spacing = autosave->options.spacing;
    if (autosave->wanted)
        autosave->wanted_at = ticks_after(now, spacing != 0 ? spacing : (double)DEFAULT_SPACING);
    autosave->snapshot_at = ticks_after(now, autosave->options.interval);
    autosave->wanted = false;

    svs_error failure;
    const svs_status status = save_if_changed(slot, request, &failure);
    if (status == SVS_OK) return;
    svs__autosave_ended(slot, request, status);
    svs__note_failed_save(slot->store, &failure);
    svs__post_event(slot, SVS_EVENT_SAVE_FAILED, &failure);
}

// ---- The calls ----------------------------------------------------------------------------------

svs_status svs_autosave_start(svs_slot *slot, const svs_autosave_options *options,
                              svs_error *error) {
    TRY(svs__slot_check_ready(slot, true, error));
    slot_autosave *autosave = &slot->open->autosave;
    autosave->options = options ? *options : (svs_autosave_options){};
    if (autosave->options.interval == 0) autosave->options.interval = DEFAULT_INTERVAL;
    autosave->running = true;
    autosave->snapshot_at = ticks_after(autosave_clock(slot->open), autosave->options.interval);
    return SVS_OK;
}

void svs_autosave_stop(svs_slot *slot) {
    if (!slot || !slot->open) return;
    slot_autosave *autosave = &slot->open->autosave;
    autosave->running = autosave->wanted = false;
    autosave->options = (svs_autosave_options){};
}

void svs_autosave_now(svs_slot *slot) {
    if (svs__slot_check(slot, nullptr) == SVS_OK && !slot->open->options.read_only)
        slot->open->autosave.wanted = true;
}

void svs_autosave_hold(svs_slot *slot) {
    if (slot && slot->open) slot->open->autosave.holds++;
}

void svs_autosave_release(svs_slot *slot) {
    if (slot && slot->open && slot->open->autosave.holds) slot->open->autosave.holds--;
}

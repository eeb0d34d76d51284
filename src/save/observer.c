#include "save/state.h"

void svs__slot_observe(svs_slot *slot, slot_observer *observer) {
    slot_observer **end = &slot->open->observers;
    while (*end) end = &(*end)->next;
    observer->next = nullptr;
    *end = observer;
}

static void unlink_observer(slot_observer **link, const slot_observer *observer) {
    while (*link && *link != observer) link = &(*link)->next;
    if (*link) *link = observer->next;
}

void svs__slot_unobserve(svs_slot *slot, slot_observer *observer) {
    if (!slot->open) return;
    unlink_observer(&slot->open->observers, observer);
    unlink_observer(&slot->open->migration.outer_observers, observer);
}

slot_observer *svs__slot_observer(const svs_slot *slot, void (*close)(slot_observer *observer)) {
    slot_observer *observer = slot->open->observers;
    while (observer && observer->close != close) observer = observer->next;
    return observer;
}

const char *svs__slot_label(const svs_slot *slot) { return slot->open->file.text; }
const svs_allocator *svs__slot_allocator(const svs_slot *slot) {
    return &slot->open->store->allocator;
}
const svs_limits *svs__slot_limits(const svs_slot *slot) {
    return &slot->open->store->options.limits;
}
int64_t svs__slot_ticks(const svs_slot *slot) { return svs__store_ticks(slot->open->store); }

svs_status svs__collect_observers(open_slot *slot, svs_error *error) {
    svs_status status = SVS_OK;
    slot->store->callbacks++;
    for (slot_observer *o = slot->observers; o && status == SVS_OK; o = o->next)
        if (o->collect) status = o->collect(o, error);
    slot->store->callbacks--;
    return status;
}

svs_status svs__slot_rewritten(svs_slot *slot, const char *key, svs_error *error) {
    open_slot *open = slot->open;
    const slot_entry *entry = svs__entry_find(&open->entries, key);
    if (entry && entry->bound_at)
        TRY(svs_reload(slot, key, open->autosave.bound.items[entry->bound_at - 1].value, error));
    svs_status status = SVS_OK;
    open->store->callbacks++;
    for (slot_observer *o = open->observers; o && status == SVS_OK; o = o->next)
        if (o->rewritten) status = o->rewritten(o, key, error);
    open->store->callbacks--;
    return status;
}

void svs__reset_observers(open_slot *slot) {
    slot->entries.epoch++;
    slot->autosave.wanted = false;
    slot->store->callbacks++;
    for (slot_observer *o = slot->observers, *next = nullptr; o; o = next) {
        next = o->next;
        if (o->reset) o->reset(o);
    }
    slot->store->callbacks--;
}

void svs__close_observers(open_slot *slot) {
    slot->store->callbacks++;
    for (slot_observer *o = nullptr; (o = slot->observers);) {
        slot->observers = o->next;
        if (o->close) o->close(o);
    }
    slot->store->callbacks--;
}

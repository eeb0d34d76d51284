#include "world.h"

#include <stdio.h>
#include <stdlib.h>

fake_object *fake_cloud_find(fake_cloud *cloud, const char *name) {
    for (size_t i = 0; i < cloud->count; i++)
        if (strcmp(cloud->objects[i].name, name) == 0) return &cloud->objects[i];
    return nullptr;
}

void fake_cloud_set(fake_cloud *cloud, const char *name, const void *bytes, size_t size) {
    fake_object *object = fake_cloud_find(cloud, name);
    if (!object) {
        assert_true(cloud->count < sizeof cloud->objects / sizeof *cloud->objects);
        object = &cloud->objects[cloud->count++];
        snprintf(object->name, sizeof object->name, "%s", name);
    }
    char *copy = memcpy(malloc(size + 1), bytes, size);
    free(object->bytes);
    object->bytes = copy;
    object->size = size;
    snprintf(object->tag, sizeof object->tag, "tag-%zu", ++cloud->writes);
}

static bool by_chance(fake_cloud *cloud) {
    return random_below(&cloud->seed, 100) < cloud->fault_percent;
}

static svs_status dropped(svs_error *error) {
    return svs_fail(error, SVS_UNREACHABLE, "the connection dropped");
}

static void interrupt(fake_cloud *cloud, const char *name) {
    void (*interruption)(void *context) = cloud->interruption;
    if (!interruption || !strstr(name, ".sav")) return;
    cloud->interruption = nullptr;
    interruption(cloud->context);
}

static svs_status fake_list(void *context, svs_transfer *transfer, svs_error *error) {
    fake_cloud *cloud = context;
    if (cloud->offline || by_chance(cloud)) return dropped(error);
    for (size_t i = 0; i < cloud->count; i++) {
        const svs_status status =
            transfer->found(transfer, cloud->objects[i].name, cloud->objects[i].tag);
        if (status != SVS_OK) return status;
    }
    return SVS_OK;
}

static svs_status fake_get(void *context, svs_transfer *transfer, svs_error *error) {
    fake_cloud *cloud = context;
    cloud->gets++;
    interrupt(cloud, transfer->name);
    const fake_object *object = fake_cloud_find(cloud, transfer->name);
    if (cloud->offline) return dropped(error);
    if (!object) return svs_fail(error, SVS_ABSENT, "no such object");
    snprintf(transfer->tag, sizeof transfer->tag, "%s", object->tag);
    const size_t part = random_below(&cloud->seed, object->size + 1);
    const svs_status status = transfer->receive(transfer, 0, object->bytes, part);
    if (status != SVS_OK) return status;
    if (by_chance(cloud)) return dropped(error);
    if (by_chance(cloud)) return SVS_OK;
    return transfer->receive(transfer, part, object->bytes + part, object->size - part);
}

static svs_status fake_put(void *context, svs_transfer *transfer, svs_error *error) {
    fake_cloud *cloud = context;
    cloud->puts++;
    interrupt(cloud, transfer->name);
    if (cloud->offline || by_chance(cloud)) return dropped(error);
    const fake_object *object = fake_cloud_find(cloud, transfer->name);
    const bool allowed =
        transfer->replaces
            ? cloud->ignores_if_match || (object && strcmp(object->tag, transfer->replaces) == 0)
            : cloud->ignores_if_none_match || !object;
    if (!allowed) return svs_fail(error, SVS_CONFLICT, "the condition failed");
    fake_cloud_set(cloud, transfer->name, transfer->bytes.data, transfer->bytes.size);
    if (cloud->loses_replies || by_chance(cloud)) return dropped(error);
    // A transport that repeats a put after a lost reply finds its own write in the way.
    if (by_chance(cloud)) return svs_fail(error, SVS_CONFLICT, "the condition failed");
    snprintf(transfer->tag, sizeof transfer->tag, "%s",
             fake_cloud_find(cloud, transfer->name)->tag);
    return SVS_OK;
}

void fake_cloud_start(fake_cloud *cloud) {
    *cloud = (fake_cloud){
        .transport = {.list = fake_list, .get = fake_get, .put = fake_put, .context = cloud}};
}

void fake_cloud_free(fake_cloud *cloud) {
    for (size_t i = 0; i < cloud->count; i++) free(cloud->objects[i].bytes);
    memset(cloud->objects, 0, sizeof cloud->objects);
    cloud->count = 0;
}

static int64_t device_clock(void *context) { return ((device *)context)->time; }

void device_start(device *d, const svs_transport *transport, svs_store_options options) {
    svs_sync_close(d->sync);
    svs_store_close(d->store);
    if (!d->backend) d->backend = svs_memory_backend(nullptr);
    options.backend = d->backend;
    options.clock = device_clock;
    options.context = d;
    d->store = svs_store_open(&options, &test_error);
    assert_non_null(d->store);
    d->sync = svs_sync_open(svs_store_storage(d->store),
                            &(svs_sync_options){.transport = transport}, &test_error);
    assert_non_null(d->sync);
}

void device_stop(device *d) {
    svs_sync_close(d->sync);
    svs_store_close(d->store);
    svs_backend_destroy(d->backend);
    *d = (device){};
}

void save_text(svs_slot *slot, const char *text) {
    if (!slot) fail_msg("%s", test_error.message);
    ASSERT_OK(svs_put_string(slot, "text", text, &test_error));
    ASSERT_OK(svs_put_summary(slot, &(svs_summary){.title = text}, &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
}

void device_save(device *d, const char *slot, const char *text) {
    svs_slot *opened = svs_slot_open(d->store, slot, &test_error);
    save_text(opened, text);
    svs_slot_close(opened);
}

const char *load_text(svs_slot *slot) {
    static thread_local char text[1024];
    if (!slot) fail_msg("%s", test_error.message);
    text[0] = '\0';
    if (svs_has(slot, "text"))
        ASSERT_OK(svs_get_string(slot, "text", text, sizeof text, &test_error));
    return text;
}

const char *device_load(device *d, const char *slot) {
    svs_slot *opened = svs_slot_open(d->store, slot, &test_error);
    const char *text = load_text(opened);
    svs_slot_close(opened);
    return text;
}

svs_sync_slot device_sync(device *d, const char *slot) {
    svs_sync_start(d->sync);
    d->result = svs_sync_wait(d->sync);
    assert_non_null(d->result);
    for (size_t i = 0; i < d->result->slot_count; i++)
        if (strcmp(d->result->slots[i].name, slot) == 0) return d->result->slots[i];
    return (svs_sync_slot){.name = slot, .message = ""};
}

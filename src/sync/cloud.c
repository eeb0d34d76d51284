#include "sync/cloud.h"

#include "base/bytes.h"
#include "base/error.h"

constexpr size_t cloud_object_limit = 100'000;

typedef struct cloud_call {
    svs_transfer transfer; ///< First, so that its callbacks can find the rest.
    cloud_link *cloud;
    svs_error *error;
    cloud_visitor *visit;
    void *context;
    size_t objects;
    svs_buffer *bytes;
    svs_status refusal; ///< Stands even if the transport ignores what a callback gave it.
} cloud_call;

static svs_status refuse_transfer(cloud_call *call, svs_status status) {
    if (status != SVS_OK) call->refusal = status;
    return status;
}

static svs_status copy_tag(const char *text, cloud_tag *tag, svs_error *error) {
    const size_t size = strnlen(text, sizeof tag->text);
    if (size == 0 || size == sizeof tag->text)
        return svs_fail(error, SVS_MISUSE, "the transport must give a tag of 1 to %zu bytes",
                        sizeof tag->text - 1);
    memcpy(tag->text, text, size + 1);
    return SVS_OK;
}

static svs_status take_object(cloud_call *call, const char *name, const char *text) {
    if (++call->objects > cloud_object_limit)
        return svs_fail(call->error, SVS_TOO_LARGE,
                        "the cloud lists over %zu objects. Give each player a prefix of their own",
                        cloud_object_limit);
    cloud_tag tag = {};
    TRY(copy_tag(text, &tag, call->error));
    return call->visit(call->context, name, &tag, call->error);
}

static svs_status on_found(svs_transfer *transfer, const char *name, const char *tag) {
    cloud_call *call = (cloud_call *)transfer;
    return call->refusal ? call->refusal : refuse_transfer(call, take_object(call, name, tag));
}

static svs_status take_bytes(cloud_call *call, uint64_t offset, const void *bytes, size_t size) {
    if (offset > call->bytes->size)
        return svs_fail(call->error, SVS_MISUSE, "the transport skipped part of an object");
    if (size > call->cloud->size_limit - offset)
        return svs_fail(call->error, SVS_TOO_LARGE,
                        "the cloud's copy is over the limit of %llu bytes",
                        (unsigned long long)call->cloud->size_limit);
    call->bytes->size = (size_t)offset;
    byte_writer writer = {.buffer = call->bytes};
    svs__write(&writer, bytes, size);
    return svs__writer_finish(&writer, call->error);
}

static svs_status on_received(svs_transfer *transfer, uint64_t offset, const void *bytes,
                              size_t size) {
    cloud_call *call = (cloud_call *)transfer;
    if (call->refusal) return call->refusal;
    return refuse_transfer(call, take_bytes(call, offset, bytes, size));
}

static bool on_proceeding(svs_transfer *transfer, uint64_t done, uint64_t total) {
    cloud_link *cloud = ((cloud_call *)transfer)->cloud;
    cloud->bytes_done = (size_t)done;
    cloud->byte_count = (size_t)total;
    return !cloud->stopping;
}

typedef svs_status cloud_function(void *context, svs_transfer *transfer, svs_error *error);

static svs_status call_transport(cloud_call *call, cloud_function *function) {
    cloud_link *cloud = call->cloud;
    call->transfer.proceed = on_proceeding;
    if (!on_proceeding(&call->transfer, 0, 0))
        return svs_fail(call->error, SVS_UNREACHABLE, "the sync was stopped");
    svs_error failure = {};
    const svs_status status = function(cloud->transport.context, &call->transfer, &failure);
    on_proceeding(&call->transfer, 0, 0);
    if (call->refusal) return call->refusal;
    if (status == SVS_OK) return SVS_OK;
    // To the engine, SVS_BUSY means that the game has the slot open.
    const bool away = status == SVS_UNREACHABLE || status == SVS_BUSY;
    cloud->failures += away;
    return svs_fail(call->error, away ? SVS_UNREACHABLE : status, "%s",
                    failure.status == status ? failure.cause : svs_status_name(status));
}

svs_status svs__cloud_list(cloud_link *cloud, cloud_visitor *visit, void *context,
                           svs_error *error) {
    cloud_call call = {.transfer.found = on_found,
                       .cloud = cloud,
                       .error = error,
                       .visit = visit,
                       .context = context};
    return call_transport(&call, cloud->transport.list);
}

svs_status svs__cloud_get(cloud_link *cloud, const char *name, svs_buffer *bytes, cloud_tag *tag,
                          svs_error *error) {
    cloud_call call = {.transfer = {.name = name, .receive = on_received},
                       .cloud = cloud,
                       .error = error,
                       .bytes = bytes};
    bytes->size = 0;
    const svs_status status = call_transport(&call, cloud->transport.get);
    if (status == SVS_ABSENT) {
        bytes->size = 0;
        *tag = (cloud_tag){};
        return SVS_OK;
    }
    TRY(status);
    return copy_tag(call.transfer.tag, tag, error);
}

static svs_status put_object(cloud_link *cloud, const char *name, svs_span bytes, cloud_tag *tag,
                             svs_error *error) {
    cloud_call call = {
        .transfer = {.name = name, .bytes = bytes, .replaces = *tag->text ? tag->text : nullptr},
        .cloud = cloud,
        .error = error};
    TRY(call_transport(&call, cloud->transport.put));
    return copy_tag(call.transfer.tag, tag, error);
}

/// On a service that ignores conditions, two devices would overwrite each other without a word. So
/// before the first real write, this makes sure of a small object and tries both wrong conditions.
static svs_status check_conditions(cloud_link *cloud, svs_error *error) {
    static const char name[] = "savestone.probe";
    static const char text[] = "savestone tests conditional writes on this object\n";
    const svs_span bytes = {text, sizeof text - 1};
    svs_status status = put_object(cloud, name, bytes, &(cloud_tag){}, error);
    if (status == SVS_OK) status = put_object(cloud, name, bytes, &(cloud_tag){}, error);
    if (status == SVS_CONFLICT)
        status =
            put_object(cloud, name, bytes, &(cloud_tag){"0123456789abcdef0123456789abcdef"}, error);
    cloud->honours_conditions = status == SVS_CONFLICT;
    if (cloud->honours_conditions) return SVS_OK;
    if (status != SVS_OK && status != SVS_UNSUPPORTED) return status;
    return svs_fail(error, SVS_UNSUPPORTED,
                    "the service does not honour conditional writes (If-Match and If-None-Match), "
                    "so one device could overwrite another's save. Nothing was uploaded");
}

svs_status svs__cloud_put(cloud_link *cloud, const char *name, svs_span bytes, cloud_tag *tag,
                          svs_error *error) {
    if (!cloud->honours_conditions) TRY(check_conditions(cloud, error));
    return put_object(cloud, name, bytes, tag, error);
}

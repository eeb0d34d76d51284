// The S3 transport: set-up, and its three operations.
#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"
#include "sync/http/listing.h"
#include "sync/http/request.h"

#include <stdio.h>

constexpr size_t s3_page_limit = 10'000;

static svs_status s3_list(void *context, svs_transfer *transfer, svs_error *error) {
    svs_http *http = context;
    s3_page_token token = {};
    for (size_t i = 0; i < s3_page_limit; i++) {
        const s3_page_token asked = token;
        const svs_http_request request = {.method = "GET", .page = i ? asked.text : nullptr};
        TRY(svs__http_request(http, &request, transfer, error));
        const svs_span xml = {http->reply.data, http->reply.size};
        TRY(svs__s3_read_page(xml, transfer, &token, &http->allocator, error));
        if (!token.text[0]) return SVS_OK;
        if (strcmp(token.text, asked.text) == 0) break;
    }
    return svs_fail(error, SVS_UNREACHABLE,
                    "the listing never ends. Does each page's URL carry its continuation token?");
}

static svs_status s3_get(void *context, svs_transfer *transfer, svs_error *error) {
    const svs_http_request request = {.method = "GET", .name = transfer->name};
    return svs__http_request(context, &request, transfer, error);
}

static svs_status s3_put(void *context, svs_transfer *transfer, svs_error *error) {
    char tag[sizeof transfer->tag];
    if (transfer->replaces && !svs__s3_tag(transfer->replaces, tag, sizeof tag))
        return svs_fail(error, SVS_MISUSE, "the tag to replace is not one of this service's");
    const svs_http_request request = {
        .method = "PUT", .name = transfer->name, .size = transfer->bytes.size};
    return svs__http_request(context, &request, transfer, error);
}

static svs_status curl_status(CURLcode result, svs_error *error) {
    if (result == CURLE_OK) return SVS_OK;
    return svs_fail(error, result == CURLE_OUT_OF_MEMORY ? SVS_NO_MEMORY : SVS_UNSUPPORTED,
                    "libcurl cannot be set up: %s", curl_easy_strerror(result));
}

/// Keys go into headers, where a line break would start another.
static svs_status read_secret(const char *name, const char **value, svs_error *error) {
    *value = svs__environment(name);
    if (!*value || !strpbrk(*value, "\r\n")) return SVS_OK;
    return svs_fail(error, SVS_MISUSE, "%s holds a line break", name);
}

static svs_status set_keys(svs_http *http, svs_error *error) {
    const char *id, *secret, *token;
    TRY(read_secret("AWS_ACCESS_KEY_ID", &id, error));
    TRY(read_secret("AWS_SECRET_ACCESS_KEY", &secret, error));
    TRY(read_secret("AWS_SESSION_TOKEN", &token, error));
    if (!id || !secret)
        return svs_fail(error, SVS_MISUSE,
                        "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY to the bucket's keys");
    char provider[sizeof http->address.region + 16];
    snprintf(provider, sizeof provider, "aws:amz:%s:s3", http->address.region);
    TRY(curl_status(curl_easy_setopt(http->curl, CURLOPT_AWS_SIGV4, provider), error));
    TRY(curl_status(curl_easy_setopt(http->curl, CURLOPT_USERNAME, id), error));
    TRY(curl_status(curl_easy_setopt(http->curl, CURLOPT_PASSWORD, secret), error));
    if (!token) return SVS_OK;
    svs_buffer header = {.allocator = http->allocator};
    byte_writer writer = svs__writer(&header);
    svs__write_format(&writer, "x-amz-security-token: %s", token);
    const svs_status status = svs__writer_finish(&writer, error);
    http->token_header = header.data;
    return status;
}

static svs_status set_up(svs_http *http, const svs_http_options *options, svs_error *error) {
    CURL *curl = http->curl = curl_easy_init();
    if (!curl) return svs__no_memory(error);
    const char *ca_file = options->ca_file;
    if (options->url) {
        TRY(svs__s3_address(options->url, &http->address, error));
        TRY(set_keys(http, error));
        if (!ca_file) ca_file = svs__environment("AWS_CA_BUNDLE");
    }
    if (ca_file) {
        TRY(curl_status(curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file), error));
        curl_easy_setopt(curl, CURLOPT_CAPATH, (char *)nullptr);
    }
    const long timeout_ms = (long)svs__min(http->options.timeout_ms, INT32_MAX - 999);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS, timeout_ms);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 100L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (timeout_ms + 999) / 1000);
    TRY(curl_status(curl_easy_setopt(curl, CURLOPT_USERAGENT, "savestone/" SVS_VERSION), error));
    return curl_status(curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https"), error);
}

svs_http *svs_http_open(const svs_http_options *options, svs_error *error) {
    if (!options || !options->url == !options->presign) {
        svs_fail(error, SVS_MISUSE, "set one of `presign` and `url` in svs_http_options");
        return nullptr;
    }
    if (curl_status(curl_global_init(CURL_GLOBAL_DEFAULT), error) != SVS_OK) return nullptr;
    svs_http *http = svs__allocate(options->allocator, sizeof *http);
    if (!http) {
        curl_global_cleanup();
        svs__no_memory(error);
        return nullptr;
    }
    const svs_allocator allocator = svs__allocator_or_default(options->allocator);
    *http = (svs_http){
        .transport = {.list = s3_list, .get = s3_get, .put = s3_put, .context = http},
        .options = {.presign = options->presign,
                    .context = options->context,
                    .timeout_ms = options->timeout_ms ? options->timeout_ms : 15'000,
                    .attempts = options->attempts ? options->attempts : 4,
                    .backoff_ms = options->backoff_ms ? options->backoff_ms : 250},
        .allocator = allocator,
        .url.allocator = allocator,
        .reply.allocator = allocator,
    };
    if (set_up(http, options, error) == SVS_OK) return http;
    svs_http_close(http);
    return nullptr;
}

const svs_transport *svs_http_transport(svs_http *http) {
    return http ? &http->transport : nullptr;
}

void svs_http_close(svs_http *http) {
    if (!http) return;
    const svs_allocator allocator = http->allocator;
    curl_easy_cleanup(http->curl);
    curl_global_cleanup();
    svs_buffer_free(&http->url);
    svs_buffer_free(&http->reply);
    svs__release(&allocator, http->token_header);
    svs__release(&allocator, http);
}

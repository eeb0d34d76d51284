#include "sync/http/request.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"
#include "sync/http/listing.h"

#include <stdio.h>
#include <time.h>

constexpr size_t http_url_limit = 8192;
constexpr size_t http_reply_limit = 8 << 20;
constexpr uint32_t http_longest_wait_ms = 8000;

typedef struct http_attempt {
    svs_http *http;
    const svs_http_request *request;
    svs_transfer *transfer;
    svs_error *error;
    byte_writer reply;
    uint64_t received;
    svs_status stopped; ///< Why we cut the transfer short ourselves.
    bool worth_retrying;
} http_attempt;

static bool is_put(const svs_http_request *request) { return strcmp(request->method, "PUT") == 0; }

static long reply_code(CURL *curl) {
    long code = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &code);
    return code;
}

static svs_status cancelled(svs_error *error) {
    return svs_fail(error, SVS_UNREACHABLE, "the transfer was stopped");
}

static size_t on_body(char *bytes, size_t, size_t size, void *context) {
    http_attempt *attempt = context;
    const svs_http_request *request = attempt->request;
    if (request->name && !is_put(request) && reply_code(attempt->http->curl) == 200)
        attempt->stopped =
            attempt->transfer->receive(attempt->transfer, attempt->received, bytes, size);
    else if (attempt->received + size > http_reply_limit)
        attempt->stopped = svs_fail(attempt->error, SVS_TOO_LARGE, "the reply is over 8 MiB");
    else
        svs__write(&attempt->reply, bytes, size);
    attempt->received += size;
    return attempt->stopped == SVS_OK ? size : CURL_WRITEFUNC_ERROR;
}

static int on_progress(void *context, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
                       curl_off_t sent) {
    http_attempt *attempt = context;
    const bool sending = is_put(attempt->request);
    if (attempt->transfer->proceed(attempt->transfer, (uint64_t)(sending ? sent : got),
                                   (uint64_t)(sending ? to_send : to_get)))
        return 0;
    attempt->stopped = cancelled(attempt->error);
    return 1;
}

static svs_status make_url(svs_http *http, const svs_http_request *request, svs_error *error) {
    if (!http->options.presign) return svs__s3_url(&http->address, request, &http->url, error);
    byte_writer writer = svs__writer(&http->url);
    char *url = svs__write_room(&writer, http_url_limit);
    if (!url) return svs__no_memory(error);
    memset(url, 0, http_url_limit);
    TRY(http->options.presign(http->options.context, request, url, http_url_limit, error));
    if (url[http_url_limit - 2] || url[http_url_limit - 1])
        return svs_fail(error, SVS_MISUSE, "the presigned URL is too long");
    return SVS_OK;
}

static bool add_header(struct curl_slist **headers, const char *line) {
    struct curl_slist *longer = curl_slist_append(*headers, line);
    if (longer) *headers = longer;
    return longer;
}

static bool make_headers(const http_attempt *attempt, struct curl_slist **headers) {
    const svs_http *http = attempt->http;
    // The content has checksums of its own, which every download is held to.
    if (!http->options.presign && !add_header(headers, "x-amz-content-sha256: UNSIGNED-PAYLOAD"))
        return false;
    if (http->token_header && !add_header(headers, http->token_header)) return false;
    if (!is_put(attempt->request)) return true;
    const char *replaces = attempt->transfer->replaces;
    char condition[sizeof attempt->transfer->tag + 16] = "If-None-Match: *";
    if (replaces) snprintf(condition, sizeof condition, "If-Match: \"%s\"", replaces);
    return add_header(headers, condition) &&
           add_header(headers, "Content-Type: application/octet-stream");
}

static CURLcode perform(http_attempt *attempt) {
    CURL *curl = attempt->http->curl;
    if (is_put(attempt->request)) {
        const svs_span bytes = attempt->transfer->bytes;
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)bytes.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, bytes.size ? bytes.data : "");
    } else {
        curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    }
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, attempt);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, attempt);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);

    struct curl_slist *headers = nullptr;
    CURLcode result = make_headers(attempt, &headers) ? CURLE_OK : CURLE_OUT_OF_MEMORY;
    if (!result) result = curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, attempt->request->method);
    if (!result) result = curl_easy_setopt(curl, CURLOPT_URL, attempt->http->url.data);
    if (!result) result = curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    if (!result) result = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, (struct curl_slist *)nullptr);
    curl_slist_free_all(headers);
    return result;
}

/// Uses libcurl's fixed phrases: its detailed messages may quote the URL.
static svs_status explain_failure(http_attempt *attempt, CURLcode result) {
    if (result == CURLE_OUT_OF_MEMORY) return svs__no_memory(attempt->error);
    if (result == CURLE_URL_MALFORMAT || result == CURLE_UNSUPPORTED_PROTOCOL)
        return svs_fail(attempt->error, SVS_MISUSE, "the URL is not a valid http or https one");
    const bool distrusted =
        result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE;
    attempt->worth_retrying = !distrusted;
    CURLU *url = curl_url();
    char *host = nullptr;
    if (url && curl_url_set(url, CURLUPART_URL, attempt->http->url.data, 0) == CURLUE_OK)
        curl_url_get(url, CURLUPART_HOST, &host, 0);
    svs_fail(attempt->error, SVS_UNREACHABLE, "cannot %s %s: %s",
             distrusted ? "verify the certificate of" : "reach", host ? host : "the service",
             curl_easy_strerror(result));
    curl_free(host);
    curl_url_cleanup(url);
    return SVS_UNREACHABLE;
}

static const char *advice_for(long code, const char *name) {
    if (strcmp(name, "NoSuchBucket") == 0) return ". Create the bucket, or check its name";
    if (strcmp(name, "RequestTimeTooSkewed") == 0) return ". Set this machine's clock";
    if (code / 100 == 3 || strcmp(name, "AuthorizationHeaderMalformed") == 0)
        return ". Check the bucket's region and endpoint";
    if (code == 401 || code == 403) return ". Check the keys or the signature, and what they allow";
    return "";
}

/// Only the reply's error code is repeated: the rest can hold key ids and signatures.
static svs_status explain_refusal(http_attempt *attempt, long code) {
    char name[48] = "";
    const char *element = strstr(attempt->http->reply.data, "<Code>");
    char end = '\0';
    if (!element || sscanf(element, "<Code>%47[A-Za-z]%c", name, &end) != 2 || end != '<')
        name[0] = '\0';
    const bool sending = is_put(attempt->request);
    svs_status status = SVS_UNREACHABLE;
    if (code == 404 && attempt->request->name && strcmp(name, "NoSuchBucket") != 0)
        status = sending ? SVS_CONFLICT : SVS_ABSENT;
    if (code == 412) status = SVS_CONFLICT;
    if (code == 501) status = SVS_UNSUPPORTED;
    if (code == 413 || strcmp(name, "EntityTooLarge") == 0) status = SVS_TOO_LARGE;
    if (code == 507 || strcmp(name, "QuotaExceeded") == 0) status = SVS_DISK_FULL;
    // 409 means that another conditional write was under way.
    attempt->worth_retrying =
        status == SVS_UNREACHABLE && (code >= 500 || code == 408 || code == 409 || code == 429 ||
                                      strcmp(name, "RequestTimeout") == 0);
    return svs_fail(attempt->error, status, "the service answered %ld%s%s%s", code,
                    *name ? " " : "", name, advice_for(code, name));
}

static svs_status read_tag(const http_attempt *attempt) {
    svs_transfer *transfer = attempt->transfer;
    struct curl_header *etag;
    if (curl_easy_header(attempt->http->curl, "ETag", 0, CURLH_HEADER, -1, &etag) == CURLHE_OK &&
        svs__s3_tag(etag->value, transfer->tag, sizeof transfer->tag))
        return SVS_OK;
    return svs_fail(attempt->error, SVS_UNREACHABLE,
                    "the reply has no ETag, so it did not come from an S3 service");
}

static svs_status try_once(http_attempt *attempt) {
    svs_http *http = attempt->http;
    TRY(make_url(http, attempt->request, attempt->error));
    attempt->reply = svs__writer(&http->reply);
    const CURLcode result = perform(attempt);
    TRY(attempt->stopped);
    if (result != CURLE_OK) return explain_failure(attempt, result);
    TRY(svs__writer_finish(&attempt->reply, attempt->error));
    const long code = reply_code(http->curl);
    const bool accepted = is_put(attempt->request) ? code / 100 == 2 : code == 200;
    if (!accepted) return explain_refusal(attempt, code);
    return attempt->request->name ? read_tag(attempt) : SVS_OK;
}

/// Waits between half and all of `most_ms`, so that devices do not come back in step.
static svs_status back_off(svs_transfer *transfer, uint32_t most_ms, svs_error *error) {
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    size_t left = most_ms - (uint32_t)(now.tv_nsec / 1000) % (most_ms / 2 + 1);
    while (left) {
        if (!transfer->proceed(transfer, 0, 0)) return cancelled(error);
        const size_t slice = svs__min(left, 20);
        nanosleep(&(struct timespec){.tv_nsec = (long)slice * 1'000'000}, nullptr);
        left -= slice;
    }
    return SVS_OK;
}

// A PUT is safe to repeat: if the first arrived, its condition makes the second fail.
svs_status svs__http_request(svs_http *http, const svs_http_request *request,
                             svs_transfer *transfer, svs_error *error) {
    uint32_t wait_ms = http->options.backoff_ms;
    for (uint32_t number = 1;; number++) {
        http_attempt attempt = {
            .http = http, .request = request, .transfer = transfer, .error = error};
        const svs_status status = try_once(&attempt);
        if (!attempt.worth_retrying || number == http->options.attempts) return status;
        TRY(back_off(transfer, wait_ms, error));
        if (wait_ms <= http_longest_wait_ms / 2) wait_ms *= 2;
    }
}

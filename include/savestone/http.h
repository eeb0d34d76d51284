/// A transport for S3-compatible services, on libcurl. Link savestone::http.
///
/// A game never holds the bucket's keys. It asks its own server for a short-lived URL:
///
///     static svs_status presign(void *account, const svs_http_request *request, char *url,
///                               size_t capacity, svs_error *error) {
///         if (ask_our_server(account, request, url, capacity)) return SVS_OK;
///         return svs_fail(error, SVS_UNREACHABLE, "not signed in");
///     }
///     svs_http *http = svs_http_open(&(svs_http_options){.presign = presign, .context = account},
///                                    &error);
///     svs_sync_options options = {.transport = svs_http_transport(http)};
///
/// Tools and servers give a `url` instead, and sign with the keys in their environment.
///
/// Certificates are always verified and redirects are never followed. No error holds a key, a token
/// or any part of a presigned URL but its host.
#ifndef SAVESTONE_HTTP_H
#define SAVESTONE_HTTP_H

#include <savestone/transport.h>

/// What a URL is wanted for. The server puts the player's own prefix, ending in a slash, before the
/// name. It must not sign the If-Match and If-None-Match headers, which are added later.
typedef struct svs_http_request {
    const char *method; ///< "GET" or "PUT".
    const char *name;   ///< The object. Null for a ListObjectsV2 request on the player's prefix.
    const char *page;   ///< A listing's continuation token; otherwise null.
    uint64_t size;      ///< Of what a PUT sends, for servers that keep a quota.
} svs_http_request;

/// Set either `presign` or `url`.
typedef struct svs_http_options {
    /// Writes a URL and its zero byte. It is called before each attempt, on the sync's background
    /// thread, and may block.
    svs_status (*presign)(void *context, const svs_http_request *request, char *url,
                          size_t capacity, svs_error *error);
    void *context;
    /// `s3://bucket/prefix`, or `http(s)://host/bucket/prefix`. Requests are signed with
    /// AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN, and AWS_REGION or
    /// AWS_DEFAULT_REGION (default us-east-1). `s3://` goes to AWS_ENDPOINT_URL_S3 or
    /// AWS_ENDPOINT_URL, or else to Amazon. Keys are looked for nowhere else.
    const char *url;
    /// A PEM file of the authorities to trust. Default: with a `url`, AWS_CA_BUNDLE; otherwise the
    /// system's.
    const char *ca_file;
    uint32_t timeout_ms; ///< For connecting, and for a transfer that has stalled. Default 15,000.
    uint32_t attempts;   ///< For each request. Default 4.
    uint32_t backoff_ms; ///< About the wait before the second attempt; it doubles. Default 250.
    const svs_allocator *allocator; ///< libcurl and Expat use their own.
    const void *reserved[4];
} svs_http_options;

typedef struct svs_http svs_http;

/// Makes no request. Fails with SVS_MISUSE if the URL is malformed or the keys are missing.
SVS_CHECKED_API svs_http *svs_http_open(const svs_http_options *options, svs_error *error);
/// For one sync at a time. Valid until svs_http_close.
SVS_API const svs_transport *svs_http_transport(svs_http *http);
/// Close the sync that uses it first.
SVS_API void svs_http_close(svs_http *http);

#endif // layer: sync

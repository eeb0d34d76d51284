// One HTTP request, with its retries, and what its reply means.
#pragma once

#include "sync/http/address.h"

#include <curl/curl.h>

struct svs_http {
    svs_transport transport;
    svs_http_options options; ///< With the defaults filled in. Its strings are not kept.
    svs_allocator allocator;
    s3_address address; ///< Unused with `options.presign`.
    char *token_header; ///< Null without a session token.
    CURL *curl;         ///< Keeps the connection between requests.
    svs_buffer url;
    svs_buffer reply; ///< The body of a listing or of a refusal.
};

/// An object's content goes to `transfer->receive`; a listing stays in `http->reply`.
[[nodiscard]] svs_status svs__http_request(svs_http *http, const svs_http_request *request,
                                           svs_transfer *transfer, svs_error *error);

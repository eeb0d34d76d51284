// Where a bucket is, and the keys that sign requests to it.
#pragma once

#include <savestone/http.h>

typedef struct s3_address {
    char bucket_url[512]; ///< Without a slash at the end.
    char prefix[1024];    ///< Empty, or with a slash at the end. Not percent-encoded.
    char region[64];
} s3_address;

/// A variable of the environment. Null if it is unset or empty.
const char *svs__environment(const char *name);

/// Reads a URL as svs_http_options describes it. No error repeats the URL, which may hold a secret.
[[nodiscard]] svs_status svs__s3_address(const char *url, s3_address *address, svs_error *error);

/// The URL of a request, already in the canonical form that a signature covers: libcurl before 8.3
/// neither sorts nor encodes it.
[[nodiscard]] svs_status svs__s3_url(const s3_address *address, const svs_http_request *request,
                                     svs_buffer *url, svs_error *error);

/// Undoes percent-encoding in place. A malformed escape, or one for a zero byte, stays as it is.
void svs__percent_decode(char *text, bool plus_is_space);

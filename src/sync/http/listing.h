// One page of a ListObjectsV2 reply.
#pragma once

#include <savestone/transport.h>

typedef struct s3_page_token {
    char text[2048]; ///< Empty after the last page.
} s3_page_token;

/// Calls `transfer->found` for each object directly under the listing's prefix.
[[nodiscard]] svs_status svs__s3_read_page(svs_span xml, svs_transfer *transfer,
                                           s3_page_token *next, const svs_allocator *allocator,
                                           svs_error *error);

/// Copies an ETag without its quotes. False if it is too long, empty or unfit for a header.
bool svs__s3_tag(const char *etag, char *tag, size_t capacity);

#include "sync/http/address.h"

#include "base/bytes.h"
#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

const char *svs__environment(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : nullptr;
}

static const char *either_variable(const char *first, const char *second) {
    const char *value = svs__environment(first);
    return value ? value : svs__environment(second);
}

static const char *after(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : nullptr;
}

static svs_status bad_url(const char *cause, svs_error *error) {
    return svs_fail(error, SVS_MISUSE,
                    "the URL %s. Write it as s3://bucket/prefix or https://host/bucket/prefix",
                    cause);
}

/// The length of `http(s)://host[:port]` at the start of `url`, or 0.
static size_t origin_length(const char *url) {
    const char *host = after(url, "https://");
    if (!host) host = after(url, "http://");
    if (!host) return 0;
    const size_t length = strspn(host, LETTERS_AND_DIGITS "-._:[]");
    if (length == 0 || (host[length] && host[length] != '/')) return 0;
    return (size_t)(host - url) + length;
}

static svs_status read_region(s3_address *address, svs_error *error) {
    const char *region = either_variable("AWS_REGION", "AWS_DEFAULT_REGION");
    if (!region) region = "us-east-1";
    if (region[strspn(region, LETTERS_AND_DIGITS "-_")] || strlen(region) >= sizeof address->region)
        return svs_fail(error, SVS_MISUSE, "AWS_REGION must be a name such as eu-west-1");
    memcpy(address->region, region, strlen(region) + 1);
    return SVS_OK;
}

/// `endpoint` is null for Amazon's own.
static svs_status set_bucket(s3_address *address, const char *endpoint, size_t endpoint_length,
                             const char *bucket, int length, svs_error *error) {
    char *url = address->bucket_url;
    const size_t room = sizeof address->bucket_url;
    const char *region = address->region;
    const char *domain = after(region, "cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    int size;
    if (endpoint)
        size = snprintf(url, room, "%.*s/%.*s", (int)endpoint_length, endpoint, length, bucket);
    else if (memchr(bucket, '.', (size_t)length)) // Amazon's certificates cover one label only.
        size = snprintf(url, room, "https://s3.%s.%s/%.*s", region, domain, length, bucket);
    else
        size = snprintf(url, room, "https://%.*s.s3.%s.%s", length, bucket, region, domain);
    return (size_t)size < room ? SVS_OK : bad_url("is too long", error);
}

static svs_status set_prefix(s3_address *address, const char *path, bool encoded,
                             svs_error *error) {
    path += strspn(path, "/");
    size_t length = strlen(path);
    while (length && path[length - 1] == '/') length--;
    if (length + 2 > sizeof address->prefix) return bad_url("is too long", error);
    if (length) snprintf(address->prefix, sizeof address->prefix, "%.*s/", (int)length, path);
    if (encoded) svs__percent_decode(address->prefix, false);
    // Clients and servers fold these in a path but not in a listing's prefix.
    for (const char *part = address->prefix; *part; part = strchr(part, '/') + 1)
        if (after(part, "/") || after(part, "./") || after(part, "../"))
            return bad_url("has an empty, \".\" or \"..\" folder", error);
    return SVS_OK;
}

svs_status svs__s3_address(const char *url, s3_address *address, svs_error *error) {
    *address = (s3_address){};
    TRY(read_region(address, error));
    const char *bucket = after(url, "s3://");
    const bool is_http = !bucket;
    const char *endpoint =
        is_http ? url : either_variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    size_t length = endpoint ? origin_length(endpoint) : 0;
    if (is_http) {
        if (!length || strpbrk(url, "?#"))
            return bad_url("needs a scheme and a host, and takes no password or query", error);
        bucket = url + length + (url[length] == '/');
    } else if (endpoint) {
        if (!length || strpbrk(endpoint, "?#"))
            return svs_fail(error, SVS_MISUSE, "AWS_ENDPOINT_URL must be like https://host:port");
        length = strlen(endpoint) - (endpoint[strlen(endpoint) - 1] == '/');
    }
    const size_t name = strspn(bucket, LETTERS_AND_DIGITS "-._");
    if (name == 0 || name > 255 || *bucket == '.' || (bucket[name] && bucket[name] != '/'))
        return bad_url("needs a bucket's name, of letters, digits, dots and dashes", error);
    TRY(set_bucket(address, endpoint, length, bucket, (int)name, error));
    return set_prefix(address, bucket + name, is_http, error);
}

static void write_encoded(byte_writer *writer, const char *text, bool is_path) {
    for (; *text; text++) {
        if (strchr(LETTERS_AND_DIGITS "-._~", *text) || (is_path && *text == '/'))
            svs__write_byte(writer, (uint8_t)*text);
        else
            svs__write_format(writer, "%%%02X", (uint8_t)*text);
    }
}

svs_status svs__s3_url(const s3_address *address, const svs_http_request *request, svs_buffer *url,
                       svs_error *error) {
    byte_writer writer = svs__writer(url);
    svs__write_format(&writer, "%s/", address->bucket_url);
    if (request->name) {
        write_encoded(&writer, address->prefix, true);
        write_encoded(&writer, request->name, false);
        return svs__writer_finish(&writer, error);
    }
    svs__write_byte(&writer, '?');
    if (request->page) {
        svs__write_string(&writer, "continuation-token=");
        write_encoded(&writer, request->page, false);
        svs__write_byte(&writer, '&');
    }
    svs__write_string(&writer, "delimiter=%2F&list-type=2&prefix=");
    write_encoded(&writer, address->prefix, false);
    return svs__writer_finish(&writer, error);
}

void svs__percent_decode(char *text, bool plus_is_space) {
    char *to = text;
    for (const char *from = text; *from; from++) {
        const char digits[] = {*from == '%' ? from[1] : '\0',
                               *from == '%' && from[1] ? from[2] : '\0', '\0'};
        const bool escaped = strspn(digits, "0123456789abcdefABCDEF") == 2;
        const long byte = escaped ? strtol(digits, nullptr, 16) : 0;
        *to++ = (char)(byte ? byte : plus_is_space && *from == '+' ? ' ' : *from);
        if (byte) from += 2;
    }
    *to = '\0';
}

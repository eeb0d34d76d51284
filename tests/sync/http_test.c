// The S3 transport against a server of the test's own on 127.0.0.1, which replays a script.
#include "support/test.h"
#include "sync/http/address.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#define REPLY(status, headers, body)                                                               \
    "HTTP/1.1 " status "\r\nConnection: close\r\n" headers "\r\n" body
#define OBJECT(body) REPLY("200 OK", "ETag: \"abc\"\r\n", body)
#define LISTING(body) REPLY("200 OK", "", "<ListBucketResult>" body "</ListBucketResult>")
#define ITEM(key, tag) "<Contents><Key>" key "</Key><ETag>&quot;" tag "&quot;</ETag></Contents>"
#define MORE(token)                                                                                \
    "<IsTruncated>true</IsTruncated><NextContinuationToken>" token "</NextContinuationToken>"
#define HANG_UP ""
#define STALL "stall"

static struct {
    int socket;
    char url[64];
    pthread_t thread;
    const char *const *script;
    char requests[8][4096];
    size_t count;
} server;

/// What the transport handed over.
static char received[256];
static bool wants_to_stop;

static void read_request(int client, char *request, size_t capacity) {
    for (size_t size = 0;;) {
        const ssize_t got = read(client, request + size, capacity - size - 1);
        if (got <= 0) return;
        size += (size_t)got;
        const char *end = strstr(request, "\r\n\r\n");
        const char *length = strstr(request, "Content-Length:");
        if (end && strlen(end + 4) >= (length ? strtoul(length + 15, nullptr, 10) : 0)) return;
    }
}

static void *serve(void *) {
    for (int client; (client = accept(server.socket, nullptr, nullptr)) >= 0; close(client)) {
        char *request = server.requests[server.count++ % 8];
        memset(request, 0, sizeof *server.requests);
        read_request(client, request, sizeof *server.requests);
        const char *reply = *server.script ? *server.script++ : HANG_UP;
        if (strcmp(reply, STALL) == 0)
            while (read(client, &(char){}, 1) > 0) continue;
        else
            send(client, reply, strlen(reply), MSG_NOSIGNAL);
    }
    return nullptr;
}

static void start_server(const char *const *script) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    server.socket = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(bind(server.socket, (struct sockaddr *)&address, size), 0);
    assert_int_equal(getsockname(server.socket, (struct sockaddr *)&address, &size), 0);
    assert_int_equal(listen(server.socket, 8), 0);
    snprintf(server.url, sizeof server.url, "http://127.0.0.1:%d/bucket/p 1",
             ntohs(address.sin_port));
    server.script = script;
    server.count = 0;
    assert_int_equal(pthread_create(&server.thread, nullptr, serve, nullptr), 0);
}

static svs_status on_found(svs_transfer *, const char *name, const char *tag) {
    const size_t size = strlen(received);
    snprintf(received + size, sizeof received - size, "%s=%s;", name, tag);
    return SVS_OK;
}

static svs_status on_received(svs_transfer *, uint64_t offset, const void *bytes, size_t size) {
    snprintf(received + offset, sizeof received - offset, "%.*s", (int)size, (const char *)bytes);
    return SVS_OK;
}

static bool on_proceeding(svs_transfer *, uint64_t, uint64_t) { return !wants_to_stop; }

typedef enum operation { LIST, GET, CREATE, REPLACE } operation;

static svs_http_options options;
static svs_transfer transfer;

static svs_status run(operation what, const char *const *script) {
    start_server(script);
    if (!options.presign) options.url = server.url;
    svs_http *http = svs_http_open(&options, &test_error);
    svs_status status = test_error.status;
    if (http) {
        const svs_transport *t = svs_http_transport(http);
        received[0] = '\0';
        transfer = (svs_transfer){.name = what == LIST ? nullptr : "+Hero%3F é.sav",
                                  .bytes = {"payload", 7},
                                  .replaces = what == REPLACE ? "old" : nullptr,
                                  .found = on_found,
                                  .receive = on_received,
                                  .proceed = on_proceeding};
        status = (what == LIST  ? t->list
                  : what == GET ? t->get
                                : t->put)(t->context, &transfer, &test_error);
    }
    svs_http_close(http);
    shutdown(server.socket, SHUT_RDWR);
    pthread_join(server.thread, nullptr);
    close(server.socket);
    return status;
}

#define RUN(what, ...) run(what, (const char *[]){__VA_ARGS__, nullptr})

static int reset(void **) {
    clearenv();
    setenv("AWS_ACCESS_KEY_ID", "the-id", true);
    setenv("AWS_SECRET_ACCESS_KEY", "SECRET-key", true);
    options = (svs_http_options){.attempts = 3, .backoff_ms = 2};
    wants_to_stop = false;
    return 0;
}

/// Only builds the text. Nothing is sent to these addresses.
static void assert_address(const char *url, const char *bucket_url, const char *prefix) {
    s3_address address;
    ASSERT_OK(svs__s3_address(url, &address, &test_error));
    assert_string_equal(address.bucket_url, bucket_url);
    assert_string_equal(address.prefix, prefix);
}

TEST(urls_and_the_environment_give_the_address) {
    assert_address("s3://saves", "https://saves.s3.us-east-1.amazonaws.com", "");
    setenv("AWS_DEFAULT_REGION", "cn-north-1", true);
    assert_address("s3://saves/a%20b/", "https://saves.s3.cn-north-1.amazonaws.com.cn", "a%20b/");
    setenv("AWS_REGION", "eu-west-1", true);
    assert_address("s3://my.saves/p/1", "https://s3.eu-west-1.amazonaws.com/my.saves", "p/1/");
    setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1/", true);
    assert_address("s3://saves/p", "http://127.0.0.1:1/saves", "p/");
    assert_address("https://[::1]:2/saves/a%20b//", "https://[::1]:2/saves", "a b/");
}

TEST(bad_urls_are_refused_without_being_repeated) {
    static const char *const urls[] = {"",
                                       "saves",
                                       "s3://",
                                       "s3://a b",
                                       "s3://b/x/../y",
                                       "file:///SECRET",
                                       "http://127.0.0.1",
                                       "http://me:SECRET@127.0.0.1/b",
                                       "http://127.0.0.1/b?SECRET"};
    for (size_t i = 0; i < sizeof urls / sizeof *urls; i++) {
        s3_address address;
        ASSERT_FAILS(svs__s3_address(urls[i], &address, &test_error), SVS_MISUSE, "s3://bucket");
        assert_null(strstr(test_error.message, "SECRET"));
    }
}

TEST(missing_or_malformed_keys_are_named_and_nothing_is_sent) {
    setenv("AWS_SESSION_TOKEN", "a\r\nX-Other: b", true);
    ASSERT_FAILS(RUN(GET, OBJECT("")), SVS_MISUSE, "AWS_SESSION_TOKEN holds a line break");
    clearenv();
    ASSERT_FAILS(RUN(GET, OBJECT("")), SVS_MISUSE, "AWS_SECRET_ACCESS_KEY");
    assert_int_equal(server.count, 0);
}

TEST(a_get_is_signed_and_gives_the_content_with_its_tag) {
    setenv("AWS_SESSION_TOKEN", "token", true);
    ASSERT_OK(RUN(GET, OBJECT("content")));
    assert_string_equal(received, "content");
    assert_string_equal(transfer.tag, "abc");
    ASSERT_CONTAINS(server.requests[0], "GET /bucket/p%201/%2BHero%253F%20%C3%A9.sav HTTP");
    ASSERT_CONTAINS(server.requests[0], "AWS4-HMAC-SHA256 Credential=the-id/");
    ASSERT_CONTAINS(server.requests[0], "x-amz-security-token: token");
    assert_null(strstr(server.requests[0], "SECRET"));
}

TEST(every_put_carries_its_condition) {
    ASSERT_OK(RUN(CREATE, OBJECT("")));
    ASSERT_CONTAINS(server.requests[0], "If-None-Match: *\r\n");
    ASSERT_CONTAINS(server.requests[0], "\r\n\r\npayload");
    ASSERT_FAILS(RUN(REPLACE, REPLY("409 C", "", ""), REPLY("412 F", "", "")), SVS_CONFLICT, "412");
    ASSERT_CONTAINS(server.requests[1], "If-Match: \"old\"\r\n");
    ASSERT_FAILS(RUN(REPLACE, REPLY("404 N", "", "")), SVS_CONFLICT, "404");
}

TEST(passing_faults_are_retried_a_bounded_number_of_times) {
    ASSERT_OK(RUN(GET, REPLY("503 S", "", "slow down"),
                  REPLY("200 OK", "Content-Length: 99\r\n", "a longer part"), OBJECT("whole")));
    assert_string_equal(received, "whole");
    ASSERT_FAILS(RUN(GET, HANG_UP), SVS_UNREACHABLE, "cannot reach 127.0.0.1");
    assert_int_equal(server.count, 3);
}

TEST(refusals_are_explained_and_neither_retried_nor_followed) {
    ASSERT_FAILS(RUN(GET, REPLY("404 N", "", "<Code>NoSuchKey</Code>")), SVS_ABSENT, "404");
    ASSERT_FAILS(RUN(GET, REPLY("404 N", "", "<Code>NoSuchBucket</Code>")), SVS_UNREACHABLE,
                 "Create the bucket");
    ASSERT_FAILS(RUN(GET, REPLY("307 R", "Location: /bucket/x\r\n", "")), SVS_UNREACHABLE,
                 "region");
    assert_int_equal(server.count, 1);
    ASSERT_FAILS(RUN(GET, REPLY("200 OK", "", "Please log in")), SVS_UNREACHABLE, "no ETag");
}

TEST(a_silent_server_times_out) {
    options.timeout_ms = 500;
    options.attempts = 1;
    ASSERT_FAILS(RUN(GET, STALL), SVS_UNREACHABLE, "Timeout");
}

TEST(the_game_can_stop_a_transfer) {
    wants_to_stop = true;
    ASSERT_FAILS(RUN(GET, STALL), SVS_UNREACHABLE, "stopped");
}

TEST(a_listing_follows_its_pages_and_keeps_to_its_prefix) {
    ASSERT_OK(
        RUN(LIST, LISTING("<Prefix>p 1/</Prefix>" ITEM("p 1/a&amp;b+.sav", "1") MORE("x/y=")),
            LISTING(ITEM("p+1/%2Bc+d.sav", "2") ITEM(
                "p+1/sub/e.sav", "3") "<EncodingType>url</EncodingType><Prefix>p+1/</Prefix>")));
    assert_string_equal(received, "a&b+.sav=1;+c d.sav=2;");
    ASSERT_CONTAINS(server.requests[1], "?continuation-token=x%2Fy%3D&delimiter=%2F&list-type=2&"
                                        "prefix=p%201%2F HTTP");
}

TEST(what_is_no_whole_listing_is_never_taken_for_an_empty_bucket) {
    static const char *const replies[] = {
        REPLY("200 OK", "", ""),
        REPLY("200 OK", "", "<html>Please log in</html>"),
        REPLY("200 OK", "", "<ListBucketResult>" ITEM("a.sav", "1")),
        REPLY("200 OK", "", "<!DOCTYPE a [<!ENTITY b 'c'>]><ListBucketResult/>"),
        LISTING("<IsTruncated>true</IsTruncated>"),
        LISTING(ITEM("a.sav", "1&#13;&#10;X: y"))};
    for (size_t i = 0; i < sizeof replies / sizeof *replies; i++)
        ASSERT_FAILS(RUN(LIST, replies[i]), SVS_UNREACHABLE, "not an S3 listing");
    ASSERT_FAILS(RUN(LIST, LISTING(MORE("a")), LISTING(MORE("a"))), SVS_UNREACHABLE, "never ends");
}

static svs_status presign(void *calls, const svs_http_request *request, char *url, size_t capacity,
                          svs_error *) {
    snprintf(url, capacity, "%.*s?SECRET=%d&%s=%d", (int)strcspn(server.url, " "), server.url,
             ++*(int *)calls, request->method, (int)request->size);
    return SVS_OK;
}

TEST(presigned_urls_are_fresh_for_each_attempt_and_stay_out_of_errors) {
    options.presign = presign;
    options.context = &(int){};
    ASSERT_FAILS(RUN(CREATE, HANG_UP,
                     REPLY("403 F", "", "<Code>AccessDenied</Code><Message>SECRET</Message>")),
                 SVS_UNREACHABLE, "403 AccessDenied");
    assert_null(strstr(test_error.message, "SECRET"));
    ASSERT_CONTAINS(server.requests[1], "PUT /bucket/p?SECRET=2&PUT=7 HTTP");
    assert_null(strstr(server.requests[1], "Authorization"));
    ASSERT_FAILS(RUN(GET, HANG_UP), SVS_UNREACHABLE, "cannot reach");
    assert_null(strstr(test_error.message, "SECRET"));
}

TEST(each_allocation_may_fail) {
    setenv("AWS_SESSION_TOKEN", "token", true);
    for (size_t fail_at = 1;; fail_at++) {
        test_allocator counter;
        options.allocator = test_allocator_start(&counter, fail_at);
        const svs_status status = RUN(LIST, LISTING(ITEM("a.sav", "1")));
        assert_int_equal(counter.live, 0);
        assert_int_equal(status, counter.allocations < fail_at ? SVS_OK : SVS_NO_MEMORY);
        if (status == SVS_OK) break;
    }
}

#define AFTER_RESET(name) cmocka_unit_test_setup(name, reset)

int main(void) {
    const struct CMUnitTest tests[] = {
        AFTER_RESET(urls_and_the_environment_give_the_address),
        AFTER_RESET(bad_urls_are_refused_without_being_repeated),
        AFTER_RESET(missing_or_malformed_keys_are_named_and_nothing_is_sent),
        AFTER_RESET(a_get_is_signed_and_gives_the_content_with_its_tag),
        AFTER_RESET(every_put_carries_its_condition),
        AFTER_RESET(passing_faults_are_retried_a_bounded_number_of_times),
        AFTER_RESET(refusals_are_explained_and_neither_retried_nor_followed),
        AFTER_RESET(a_silent_server_times_out),
        AFTER_RESET(the_game_can_stop_a_transfer),
        AFTER_RESET(a_listing_follows_its_pages_and_keeps_to_its_prefix),
        AFTER_RESET(what_is_no_whole_listing_is_never_taken_for_an_empty_bucket),
        AFTER_RESET(presigned_urls_are_fresh_for_each_attempt_and_stay_out_of_errors),
        AFTER_RESET(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

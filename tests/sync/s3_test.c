// Against a real S3 service: the SeaweedFS that .ci/steps/40-sync starts. Otherwise skipped.
#include "world.h"

#include <savestone/http.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const char *endpoint(void) {
    const char *url = getenv("SAVESTONE_TEST_S3");
    if (!url) skip();
    return url;
}

typedef struct text {
    char chars[2048];
} text;

static text encode(const char *plain) {
    text encoded = {};
    for (char *to = encoded.chars; *plain; plain++) {
        const bool as_is = strchr("-._~", *plain) || (*plain >= '0' && *plain <= '9') ||
                           ((*plain | 0x20) >= 'a' && (*plain | 0x20) <= 'z');
        to += sprintf(to, as_is ? "%c" : "%%%02X", (uint8_t)*plain);
    }
    return encoded;
}

static void sign_step(uint8_t *key, size_t key_size, const char *message) {
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, key, key_size);
    crypto_auth_hmacsha256_update(&state, (const uint8_t *)message, strlen(message));
    crypto_auth_hmacsha256_final(&state, key);
}

static text signature_of(const char *canonical, const char *now, const char *day) {
    uint8_t digest[32], key[128];
    text hex;
    char message[256];
    crypto_hash_sha256(digest, (const uint8_t *)canonical, strlen(canonical));
    snprintf(message, sizeof message, "AWS4-HMAC-SHA256\n%s\n%s/us-east-1/s3/aws4_request\n%.64s",
             now, day, sodium_bin2hex(hex.chars, sizeof hex.chars, digest, 32));
    snprintf((char *)key, sizeof key, "AWS4%s", getenv("AWS_SECRET_ACCESS_KEY"));
    sign_step(key, strlen((char *)key), day);
    for (const char **part = (const char *[]){"us-east-1", "s3", "aws4_request", message, nullptr};
         *part; part++)
        sign_step(key, 32, *part);
    sodium_bin2hex(hex.chars, sizeof hex.chars, key, 32);
    return hex;
}

static size_t later_pages;

/// What a game's own server does. Its listings have pages of two.
static svs_status presign(void *player, const svs_http_request *request, char *url, size_t capacity,
                          svs_error *) {
    char now[24], day[12], *path, *query, *canonical;
    const struct tm *utc = gmtime_r(&(time_t){time(nullptr)}, &(struct tm){});
    strftime(now, sizeof now, "%Y%m%dT%H%M%SZ", utc);
    strftime(day, sizeof day, "%Y%m%d", utc);
    char listing[4400] = "";
    later_pages += request->page != nullptr;
    if (!request->name)
        snprintf(listing, sizeof listing,
                 "%s%s&encoding-type=url&list-type=2&max-keys=2&prefix=%s%%2F",
                 request->page ? "&continuation-token=" : "",
                 encode(request->page ? request->page : "").chars, (char *)player);
    assert_true(asprintf(&path, request->name ? "/saves/%s/%s" : "/saves", (char *)player,
                         encode(request->name ? request->name : "").chars) > 0);
    assert_true(
        asprintf(&query,
                 "X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Credential=%s%%2F%s%%2Fus-east-1%%2Fs3"
                 "%%2Faws4_request&X-Amz-Date=%s&X-Amz-Expires=60&X-Amz-SignedHeaders=host%s",
                 getenv("AWS_ACCESS_KEY_ID"), day, now, listing) > 0);
    assert_true(asprintf(&canonical, "%s\n%s\n%s\nhost:%s\n\nhost\nUNSIGNED-PAYLOAD",
                         request->method, path, query, endpoint() + strlen("http://")) > 0);
    snprintf(url, capacity, "%s%s?%s&X-Amz-Signature=%s", endpoint(), path, query,
             signature_of(canonical, now, day).chars);
    free(path);
    free(query);
    free(canonical);
    return SVS_OK;
}

static svs_http *open_signed(const char *player) {
    char url[256];
    snprintf(url, sizeof url, "%s/saves/%s", endpoint(), player);
    svs_http *http = svs_http_open(&(svs_http_options){.url = url}, &test_error);
    assert_non_null(http);
    return http;
}

TEST(a_game_with_presigned_urls_syncs_with_a_server_that_has_keys) {
    static const char *const names[] = {"a", "Day 3: boss?", "a+b=c&d", "100%", "勇者"};
    svs_http *signing = open_signed("mixed");
    svs_http *presigned =
        svs_http_open(&(svs_http_options){.presign = presign, .context = "mixed"}, nullptr);
    device server = {}, game = {};
    device_start(&server, svs_http_transport(signing), (svs_store_options){});
    device_start(&game, svs_http_transport(presigned), (svs_store_options){});
    for (size_t i = 0; i < 5; i++) device_save(&server, names[i], names[i]);
    ASSERT_SYNCS(&server, "a", SVS_SYNC_PUSHED);
    ASSERT_SYNCS(&game, "a", SVS_SYNC_PULLED);
    assert_true(later_pages >= 2);
    for (size_t i = 0; i < 5; i++) {
        assert_string_equal(device_load(&game, names[i]), names[i]);
        device_save(&game, names[i], "from the game");
    }
    ASSERT_SYNCS(&game, "a", SVS_SYNC_PUSHED);
    ASSERT_SYNCS(&server, "a", SVS_SYNC_PULLED);
    for (size_t i = 0; i < 5; i++)
        assert_string_equal(device_load(&server, names[i]), "from the game");
    ASSERT_OK(svs_store_delete(game.store, "a", &test_error));
    ASSERT_SYNCS(&game, "a", SVS_SYNC_DELETED);
    ASSERT_SYNCS(&server, "a", SVS_SYNC_DELETED);
    device_stop(&server);
    device_stop(&game);
    svs_http_close(signing);
    svs_http_close(presigned);
}

/// One must win, and each of the others must be told. Gives the winner.
static size_t race_to_push(device *devices, size_t count) {
    for (size_t i = 0; i < count; i++) device_save(&devices[i], "a", (char[]){(char)('0' + i), 0});
    for (size_t i = 0; i < count; i++) svs_sync_start(devices[i].sync);
    size_t winners = 0, winner = 0;
    for (size_t i = 0; i < count; i++) {
        const svs_sync_result *result = svs_sync_wait(devices[i].sync);
        assert_string_equal(result->message, "");
        if (result->slots[0].outcome == SVS_SYNC_CONFLICT) continue;
        assert_int_equal(result->slots[0].outcome, SVS_SYNC_PUSHED);
        winners++;
        winner = i;
    }
    assert_int_equal(winners, 1);
    return winner;
}

TEST(of_eight_devices_that_push_at_once_one_wins_and_all_converge) {
    device devices[8] = {};
    svs_http *links[8];
    for (size_t i = 0; i < 8; i++) {
        links[i] = open_signed("race");
        device_start(&devices[i], svs_http_transport(links[i]), (svs_store_options){});
    }
    for (int round = 0; round < 5; round++) {
        const size_t winner = race_to_push(devices, 8);
        for (size_t i = 0; i < 8; i++) {
            if (i == winner) continue;
            ASSERT_SYNCS(&devices[i], "a", SVS_SYNC_CONFLICT);
            svs_slot *slot = svs_slot_open(devices[i].store, "a", &test_error);
            ASSERT_OK(svs_slot_resolve(slot, nullptr, &test_error));
            svs_slot_close(slot);
            ASSERT_SYNCS(&devices[i], "a", SVS_SYNC_PUSHED);
        }
        for (size_t i = 0; i < 8; i++) {
            device_sync(&devices[i], "a");
            assert_string_equal(device_load(&devices[i], "a"), winner == 7 ? "6" : "7");
        }
    }
    for (size_t i = 0; i < 8; i++) {
        device_stop(&devices[i]);
        svs_http_close(links[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_game_with_presigned_urls_syncs_with_a_server_that_has_keys),
        cmocka_unit_test(of_eight_devices_that_push_at_once_one_wins_and_all_converge),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

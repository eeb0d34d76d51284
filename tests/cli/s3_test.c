// `savestone sync` against the SeaweedFS that .ci/steps/40-sync starts. Otherwise skipped.
#include "cli/tool.h"

#include <stdio.h>
#include <stdlib.h>

static test_path bucket_url(const char *variable, const char *path) {
    if (!getenv(variable)) skip();
    enter_scratch_folder();
    write_text("start.json", "{\"gold\": 1}");
    return path_join(getenv(variable), path);
}

TEST(two_folders_push_pull_conflict_and_resolve) {
    const test_path url = bucket_url("SAVESTONE_TEST_S3", "saves/tool/player 1");
    TOOL_OK("import", "start.json", "pc/Hero.sav");
    assert_string_equal(TOOL_OK("sync", "pc", url.text), "Hero.sav: pushed\n");
    setenv("AWS_ENDPOINT_URL", getenv("SAVESTONE_TEST_S3"), true);
    assert_string_equal(TOOL_OK("sync", "deck", "s3://saves/tool/player 1"), "Hero.sav: pulled\n");
    assert_string_equal(TOOL_OK("sync", "deck", url.text), "Hero.sav: up to date\n");

    TOOL_OK("set", "pc/Hero.sav", "main.gold", "2");
    TOOL_OK("set", "deck/Hero.sav", "main.gold", "3");
    TOOL_OK("sync", "pc", url.text);
    const char *out = TOOL_FAILS(1, "savestone resolve", "sync", "deck", url.text).out;
    ASSERT_CONTAINS(out, "Hero.sav: conflict\n  local    generation 2");
    ASSERT_CONTAINS(out, "\n  other    generation 2");
    TOOL_OK("resolve", "deck/Hero.sav", "--keep", "local");
    assert_string_equal(TOOL_OK("sync", "deck", url.text), "Hero.sav: pushed\n");
    assert_string_equal(TOOL_OK("sync", "pc", url.text), "Hero.sav: pulled\n");
    assert_string_equal(TOOL_OK("get", "pc/Hero.sav", "main.gold"), "3\n");
}

TEST(a_large_encrypted_slot_travels_without_its_key) {
    const test_path url = bucket_url("SAVESTONE_TEST_S3", "saves/encrypted");
    FILE *file = fopen("large.json", "w");
    uint64_t seed = 1;
    for (int i = 0; i < 400'000; i++)
        fprintf(file, "%c%llu", i ? ',' : '[', (unsigned long long)random_next(&seed) >> 2);
    fputs("]", file);
    fclose(file);
    write_text("key", "0123456789abcdef0123456789abcdef");
    TOOL_OK("import", "large.json", "pc/a.sav", "--key-file", "key");
    TOOL_OK("sync", "pc", url.text);
    TOOL_OK("sync", "deck", url.text);
    TOOL_FAILS(1, "--key-file", "export", "deck/a.sav");
    assert_string_equal(TOOL_OK("diff", "pc/a.sav", "deck/a.sav", "--key-file", "key"), "");
}

TEST(a_certificate_is_refused_until_its_authority_is_trusted) {
    const test_path url = bucket_url("SAVESTONE_TEST_S3_TLS", "saves/tls");
    TOOL_OK("import", "start.json", "pc/a.sav");
    TOOL_FAILS(1, "cannot verify the certificate of 127.0.0.1", "sync", "pc", url.text);
    setenv("AWS_CA_BUNDLE", getenv("SAVESTONE_TEST_S3_CA"), true);
    assert_string_equal(TOOL_OK("sync", "pc", url.text), "a.sav: pushed\n");
}

TEST(a_wrong_secret_is_explained_and_not_shown) {
    const test_path url = bucket_url("SAVESTONE_TEST_S3", "saves/denied");
    const tool_run run = run_program((const char *[]){"env", "AWS_SECRET_ACCESS_KEY=hunter2",
                                                      TOOL_PATH, "sync", "pc", url.text, nullptr},
                                     nullptr, nullptr);
    check_run(run, 1, "403 SignatureDoesNotMatch. Check the keys", __FILE__, __LINE__);
    assert_null(strstr(run.err, "hunter2"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_folders_push_pull_conflict_and_resolve),
        cmocka_unit_test(a_large_encrypted_slot_travels_without_its_key),
        cmocka_unit_test(a_certificate_is_refused_until_its_authority_is_trusted),
        cmocka_unit_test(a_wrong_secret_is_explained_and_not_shown),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

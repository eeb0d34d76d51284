#include "protoc.h"

#include <stdio.h>
#include <stdlib.h>

const char proto3_source[] =
    "syntax = 'proto3'; package game; import 'google/protobuf/timestamp.proto';"
    "enum Job { option allow_alias = true; JOB_NONE = 0; JOB_MAGE = 1; JOB_WIZARD = 1;"
    "  JOB_THIEF = -4; }"
    "message Empty {}"
    "message All {"
    "  int32 i32 = 1; int64 i64 = 2; uint32 u32 = 3; uint64 u64 = 4; sint32 s32 = 5;"
    "  sint64 s64 = 6; fixed32 x32 = 7; fixed64 x64 = 8; sfixed32 sx32 = 9; sfixed64 sx64 = 10;"
    "  float f32 = 11; double f64 = 12; bool on = 13; string text = 14; bytes raw = 15;"
    "  Job job = 16; optional int32 maybe = 17; All child = 18; repeated All children = 19;"
    "  repeated sint32 packed = 20; repeated double loose = 21 [packed = false];"
    "  repeated Job jobs = 22; repeated string texts = 23; map<string, All> by_name = 24;"
    "  map<sint64, Job> by_id = 25; map<bool, float> by_flag = 26;"
    "  oneof reward { int32 gold = 27; string title = 28; All chest = 29; }"
    "  google.protobuf.Timestamp saved_at = 30; Empty nothing = 31; int32 last = 536870911; }";

const char proto2_source[] =
    "syntax = 'proto2'; enum Mode { EASY = 3; HARD = 5; }"
    "message Old { required int32 id = 1; optional sint32 lives = 2 [default = -3];"
    "  optional string name = 3 [default = 'h\\u00e9ro']; optional Mode mode = 4;"
    "  optional float speed = 5 [default = -inf];"
    "  optional bytes seed = 6 [default = '\\001\\n\\\\\\377'];"
    "  repeated group Stack = 7 { optional int32 item = 8;"
    "    optional group Gem = 9 { optional bool cut = 10; } }"
    "  repeated int32 loose = 11; repeated Mode modes = 12 [packed = true];"
    "  optional Old next = 13; extensions 100 to 200; }"
    "extend Old { optional string note = 100; }";

static svs_buffer run_protoc(const compiled_proto *compiled, const char *option, const char *value,
                             svs_span input) {
    write_file(path_join(compiled->folder.text, "in").text, input.size ? input.data : "",
               input.size);
    char command[2048];
    snprintf(command, sizeof command, "cd '%s' && protoc %s%s test.proto <in >out",
             compiled->folder.text, option, value);
    assert_int_equal(system(command), 0); // NOLINT(bugprone-command-processor): no outside input
    return read_file(path_join(compiled->folder.text, "out").text);
}

compiled_proto compile_proto(const char *source, const char *message) {
    compiled_proto compiled = {.folder = scratch_folder(), .message = message};
    write_file(path_join(compiled.folder.text, "test.proto").text, source, strlen(source));
    compiled.set = run_protoc(&compiled, "--include_imports -o", "out", (svs_span){});
    compiled.proto = svs_proto_open(span_of(compiled.set), message, nullptr, &test_error);
    ASSERT_OK(compiled.proto ? SVS_OK : test_error.status);
    return compiled;
}

void free_proto(compiled_proto *compiled) {
    svs_proto_close(compiled->proto);
    svs_buffer_free(&compiled->set);
}

svs_buffer protoc_encode(const compiled_proto *compiled, const char *text) {
    return run_protoc(compiled, "--encode=", compiled->message, (svs_span){text, strlen(text)});
}

svs_buffer protoc_decode(const compiled_proto *compiled, svs_span bytes) {
    return run_protoc(compiled, "--decode=", compiled->message, bytes);
}

void assert_same_message(const compiled_proto *compiled, svs_span wanted, svs_span got) {
    svs_buffer wanted_text = protoc_decode(compiled, wanted);
    svs_buffer got_text = protoc_decode(compiled, got);
    assert_string_equal(got_text.data, wanted_text.data);
    svs_buffer_free(&wanted_text);
    svs_buffer_free(&got_text);
}

// Each game here is played in steps, and each step is a process of its own, so that nothing but the
// files in the save folder passes from one to the next.
#pragma once

#include "support/test.h"

#include <savestone/savestone.h>

/// Runs `step` in a new process, and fails the test if the step fails. What the step leaves open is
/// not closed for it.
void play(void (*step)(const char *folder), const char *folder);

/// Ends the step as a crash or a pulled plug would.
[[noreturn]] void crash(void);

/// Opens a store in `folder` and one of its slots, or fails the test.
svs_slot *open_slot(svs_store_options options, const char *folder, const char *name,
                    svs_store **store);

void write_text(const char *folder, const char *name, const char *text);

static inline svs_span span_of(svs_buffer buffer) { return (svs_span){buffer.data, buffer.size}; }
static inline svs_span span_of_text(const char *text) { return (svs_span){text, strlen(text)}; }

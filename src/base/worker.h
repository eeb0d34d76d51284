// A queue whose tasks run one at a time, in order, wherever an svs_jobs says. Only one thread, the
// owner's, may call these functions.
#pragma once

#include <savestone/base.h>

/// Embed it in the task's own data. It must stay in place until svs__worker_take returns it.
typedef struct worker_task {
    void (*run)(struct worker_task *task);
    struct worker_task *next;
} worker_task;

typedef struct worker worker;

/// Null if out of memory. No thread starts until the first task.
[[nodiscard]] worker *svs__worker_create(const svs_jobs *jobs, const svs_allocator *allocator);
/// Runs or waits for the tasks that are left. It does not return them, so take them first.
void svs__worker_destroy(worker *w);

/// Cannot fail: where no thread can be started, the task runs as with `no_threads`.
void svs__worker_submit(worker *w, worker_task *task);

/// The oldest finished task, or null if none has finished. With no threads this runs one task.
/// With `wait` it gives null only when no task is left, and runs a task itself rather than wait for
/// a job system that has not started it.
worker_task *svs__worker_take(worker *w, bool wait);

#include "base/worker.h"

#include "base/memory.h"
#include "base/system.h"

typedef struct task_queue {
    worker_task *first;
    worker_task *last;
} task_queue;

struct worker {
    svs_jobs jobs;
    svs_allocator allocator;
    system_thread thread;
    bool has_thread;

    system_mutex lock; // Guards what follows.
    system_condition changed;
    task_queue waiting;
    task_queue finished;
    bool running;    // Some thread is inside a task.
    bool job_is_out; // The job system has a job of ours, started or not.
    bool destroyed;
};

static void enqueue(task_queue *queue, worker_task *task) {
    task->next = nullptr;
    *(queue->first ? &queue->last->next : &queue->first) = task;
    queue->last = task;
}

static worker_task *dequeue(task_queue *queue) {
    worker_task *task = queue->first;
    if (task) queue->first = task->next;
    return task;
}

// Called with the lock held, which it lets go of meanwhile. False if no task can start now.
static bool run_next_task(worker *w) {
    if (w->running || !w->waiting.first) return false;
    worker_task *task = dequeue(&w->waiting);
    w->running = true;
    svs__mutex_unlock(&w->lock);
    task->run(task);
    svs__mutex_lock(&w->lock);
    w->running = false;
    enqueue(&w->finished, task);
    svs__condition_wake_all(&w->changed);
    return true;
}

static void free_worker(worker *w) {
    svs__condition_finish(&w->changed);
    svs__mutex_finish(&w->lock);
    const svs_allocator allocator = w->allocator;
    svs__release(&allocator, w);
}

static void run_as_thread(void *argument) {
    worker *w = argument;
    svs__mutex_lock(&w->lock);
    while (!w->destroyed) {
        if (!run_next_task(w)) svs__condition_wait(&w->changed, &w->lock);
    }
    svs__mutex_unlock(&w->lock);
}

static void run_as_job(void *job) {
    worker *w = job;
    svs__mutex_lock(&w->lock);
    while (w->waiting.first) {
        if (!run_next_task(w)) svs__condition_wait(&w->changed, &w->lock);
    }
    w->job_is_out = false;
    const bool is_last_user = w->destroyed;
    svs__mutex_unlock(&w->lock);
    if (is_last_user) free_worker(w);
}

worker *svs__worker_create(const svs_jobs *jobs, const svs_allocator *allocator) {
    worker *w = svs__allocate(allocator, sizeof *w);
    if (!w) return nullptr;
    *w = (worker){.jobs = jobs ? *jobs : (svs_jobs){},
                  .allocator = svs__allocator_or_default(allocator)};
    svs__mutex_start(&w->lock);
    svs__condition_start(&w->changed);
    if (w->jobs.no_threads) w->jobs.submit = nullptr;
    return w;
}

void svs__worker_destroy(worker *w) {
    if (!w) return;
    svs__mutex_lock(&w->lock);
    while (w->running || w->waiting.first) {
        if (!run_next_task(w)) svs__condition_wait(&w->changed, &w->lock);
    }
    w->destroyed = true;
    // Waiting for a job that has not started could deadlock a job system that runs on this thread.
    const bool job_frees_it = w->job_is_out;
    svs__condition_wake_all(&w->changed);
    svs__mutex_unlock(&w->lock);
    if (job_frees_it) return;
    if (w->has_thread) svs__thread_join(&w->thread);
    free_worker(w);
}

void svs__worker_submit(worker *w, worker_task *task) {
    svs__mutex_lock(&w->lock);
    enqueue(&w->waiting, task);
    const bool needs_job = w->jobs.submit && !w->job_is_out;
    if (needs_job) w->job_is_out = true;
    svs__condition_wake_all(&w->changed);
    svs__mutex_unlock(&w->lock);

    if (needs_job) w->jobs.submit(w->jobs.context, run_as_job, w);
    if (!w->jobs.submit && !w->jobs.no_threads && !w->has_thread) {
        w->has_thread = svs__thread_start(&w->thread, run_as_thread, w);
    }
}

worker_task *svs__worker_take(worker *w, bool wait) {
    svs__mutex_lock(&w->lock);
    if (!w->finished.first && !w->has_thread && !w->jobs.submit) run_next_task(w);
    while (wait && !w->finished.first && (w->running || w->waiting.first)) {
        if (!run_next_task(w)) svs__condition_wait(&w->changed, &w->lock);
    }
    worker_task *task = dequeue(&w->finished);
    svs__mutex_unlock(&w->lock);
    return task;
}

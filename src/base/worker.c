#include "base/worker.h"

#include "base/memory.h"

#include <pthread.h>

typedef struct task_queue {
    worker_task *first;
    worker_task *last;
} task_queue;

struct worker {
    svs_jobs jobs;
    svs_allocator allocator;
    pthread_t thread;
    bool has_thread;

    pthread_mutex_t lock; // Guards what follows.
    pthread_cond_t changed;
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
    pthread_mutex_unlock(&w->lock);
    task->run(task);
    pthread_mutex_lock(&w->lock);
    w->running = false;
    enqueue(&w->finished, task);
    pthread_cond_broadcast(&w->changed);
    return true;
}

static void free_worker(worker *w) {
    pthread_cond_destroy(&w->changed);
    pthread_mutex_destroy(&w->lock);
    const svs_allocator allocator = w->allocator;
    svs__release(&allocator, w);
}

static void *run_as_thread(void *argument) {
    worker *w = argument;
    pthread_mutex_lock(&w->lock);
    while (!w->destroyed) {
        if (!run_next_task(w)) pthread_cond_wait(&w->changed, &w->lock);
    }
    pthread_mutex_unlock(&w->lock);
    return nullptr;
}

static void run_as_job(void *job) {
    worker *w = job;
    pthread_mutex_lock(&w->lock);
    while (w->waiting.first) {
        if (!run_next_task(w)) pthread_cond_wait(&w->changed, &w->lock);
    }
    w->job_is_out = false;
    const bool is_last_user = w->destroyed;
    pthread_mutex_unlock(&w->lock);
    if (is_last_user) free_worker(w);
}

worker *svs__worker_create(const svs_jobs *jobs, const svs_allocator *allocator) {
    worker *w = svs__allocate(allocator, sizeof *w);
    if (!w) return nullptr;
    *w = (worker){.jobs = jobs ? *jobs : (svs_jobs){},
                  .allocator = svs__allocator_or_default(allocator),
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .changed = PTHREAD_COND_INITIALIZER};
    if (w->jobs.no_threads) w->jobs.submit = nullptr;
    return w;
}

void svs__worker_destroy(worker *w) {
    if (!w) return;
    pthread_mutex_lock(&w->lock);
    while (w->running || w->waiting.first) {
        if (!run_next_task(w)) pthread_cond_wait(&w->changed, &w->lock);
    }
    w->destroyed = true;
    // Waiting for a job that has not started could deadlock a job system that runs on this thread.
    const bool job_frees_it = w->job_is_out;
    pthread_cond_broadcast(&w->changed);
    pthread_mutex_unlock(&w->lock);
    if (job_frees_it) return;
    if (w->has_thread) pthread_join(w->thread, nullptr);
    free_worker(w);
}

void svs__worker_submit(worker *w, worker_task *task) {
    pthread_mutex_lock(&w->lock);
    enqueue(&w->waiting, task);
    const bool needs_job = w->jobs.submit && !w->job_is_out;
    if (needs_job) w->job_is_out = true;
    pthread_cond_broadcast(&w->changed);
    pthread_mutex_unlock(&w->lock);

    if (needs_job) w->jobs.submit(w->jobs.context, run_as_job, w);
    if (!w->jobs.submit && !w->jobs.no_threads && !w->has_thread) {
        w->has_thread = pthread_create(&w->thread, nullptr, run_as_thread, w) == 0;
    }
}

worker_task *svs__worker_take(worker *w, bool wait) {
    pthread_mutex_lock(&w->lock);
    if (!w->finished.first && !w->has_thread && !w->jobs.submit) run_next_task(w);
    while (wait && !w->finished.first && (w->running || w->waiting.first)) {
        if (!run_next_task(w)) pthread_cond_wait(&w->changed, &w->lock);
    }
    worker_task *task = dequeue(&w->finished);
    pthread_mutex_unlock(&w->lock);
    return task;
}

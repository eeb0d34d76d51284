#include "base/worker.h"
#include "support/test.h"

#include <pthread.h>

enum { TASKS = 200 };

typedef struct numbered_task {
    worker_task task;
    int *runs;
    int ran_as;
} numbered_task;

static void take_a_number(worker_task *task) {
    numbered_task *numbered = (numbered_task *)task;
    numbered->ran_as = (*numbered->runs)++;
}

static void assert_runs_in_order(const svs_jobs *jobs) {
    worker *w = svs__worker_create(jobs, nullptr);
    numbered_task tasks[TASKS];
    int runs = 0;
    int taken = 0;
    uint64_t seed = 3;
    for (int i = 0; i < TASKS; i++) {
        tasks[i] = (numbered_task){.task.run = take_a_number, .runs = &runs};
        svs__worker_submit(w, &tasks[i].task);
        const worker_task *done = svs__worker_take(w, random_below(&seed, 4) == 0);
        if (done) assert_ptr_equal(done, &tasks[taken++].task);
    }
    for (; taken < TASKS; taken++) assert_ptr_equal(svs__worker_take(w, true), &tasks[taken].task);
    assert_null(svs__worker_take(w, true));
    for (int i = 0; i < TASKS; i++) assert_int_equal(tasks[i].ran_as, i);
    svs__worker_destroy(w);
}

TEST(tasks_run_in_order_on_our_thread) { assert_runs_in_order(nullptr); }
TEST(tasks_run_in_order_without_threads) { assert_runs_in_order(&(svs_jobs){.no_threads = true}); }

typedef struct engine_job {
    void (*run)(void *job);
    void *job;
    pthread_t thread;
} engine_job;

typedef struct engine {
    engine_job jobs[TASKS];
    int count;
} engine;

static void queue_job(void *context, void (*run)(void *), void *job) {
    engine *e = context;
    e->jobs[e->count++] = (engine_job){.run = run, .job = job};
}

static void *run_job(void *argument) {
    const engine_job *job = argument;
    job->run(job->job);
    return nullptr;
}

static void start_job(void *context, void (*run)(void *), void *job) {
    engine *e = context;
    queue_job(e, run, job);
    engine_job *queued = &e->jobs[e->count - 1];
    assert_int_equal(pthread_create(&queued->thread, nullptr, run_job, queued), 0);
}

TEST(tasks_run_in_order_on_a_job_system) {
    engine e = {};
    assert_runs_in_order(&(svs_jobs){.submit = start_job, .context = &e});
    for (int i = 0; i < e.count; i++) assert_int_equal(pthread_join(e.jobs[i].thread, nullptr), 0);
}

TEST(a_job_system_that_never_gets_a_turn_cannot_deadlock_a_wait) {
    engine e = {};
    assert_runs_in_order(&(svs_jobs){.submit = queue_job, .context = &e});
    assert_int_equal(e.count, 1);
    run_job(&e.jobs[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tasks_run_in_order_on_our_thread),
        cmocka_unit_test(tasks_run_in_order_without_threads),
        cmocka_unit_test(tasks_run_in_order_on_a_job_system),
        cmocka_unit_test(a_job_system_that_never_gets_a_turn_cannot_deadlock_a_wait),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}

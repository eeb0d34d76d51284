// What every benchmark program uses, from C or C++.
//
//     int main(int argc, char **argv) {
//         bench_start(argc, argv);
//         if (bench_wanted("area.case")) {
//             const double ours = bench_best_ms([&] { ... });
//             bench_report("area.case", "ms", ours, "peer", bench_best_ms([&] { ... }));
//         }
//     }
//
// bench/run gives each program the prefix of the wanted cases as its one argument, and collects the
// lines of JSON that bench_report prints. A script does the same by hand. Smaller is always better.
#pragma once

#include <savestone/base.h>

SVS_LINKAGE void bench_start(int argc, char **argv);
/// Whether a case is wanted. Given the start of several names, such as "save.", whether any may be.
SVS_LINKAGE bool bench_wanted(const char *name);
/// Does nothing for a case that is not wanted.
SVS_LINKAGE void bench_report(const char *name, const char *unit, double ours, const char *peer,
                              double theirs);

SVS_LINKAGE double bench_now_ms(void);
/// Sorts the samples.
SVS_LINKAGE double bench_median(double *samples, size_t count);
/// The least time that a call takes, over about half a second. Quick calls are timed in groups.
SVS_LINKAGE double bench_best_call_ms(void (*run)(void *context), void *context);

/// An empty folder on the build folder's disk, which is removed at exit. The same at each call.
SVS_LINKAGE const char *bench_folder(void);

/// For the calls inside BENCH_OK.
SVS_LINKAGE svs_error bench_error;
/// Ends the program unless `holds`: a figure for a wrong result is worth nothing.
SVS_LINKAGE void bench_require(bool holds, const char *what);
#define BENCH_OK(...) bench_require((__VA_ARGS__) == SVS_OK, bench_error.message)

#ifdef __cplusplus
template <class Run> double bench_best_ms(Run run) {
    return bench_best_call_ms([](void *context) { (*static_cast<Run *>(context))(); }, &run);
}

/// For work that touches the disk: the median time of `count` calls.
template <size_t count = 15, class Run> double bench_median_ms(Run run) {
    double samples[count];
    for (double &sample : samples) {
        const double start = bench_now_ms();
        run();
        sample = bench_now_ms() - start;
    }
    return bench_median(samples, count);
}
#endif

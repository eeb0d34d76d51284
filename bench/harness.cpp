#include "harness.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <string_view>

svs_error bench_error;

namespace {
std::string_view prefix;

struct TemporaryFolder {
    std::string path = BENCH_BUILD_FOLDER "/scratch-XXXXXX";
    TemporaryFolder() { bench_require(mkdtemp(path.data()), "cannot make a scratch folder"); }
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }
};
} // namespace

void bench_start(int argc, char **argv) { prefix = argc > 1 ? argv[1] : ""; }

bool bench_wanted(const char *name) {
    return std::string_view(name).starts_with(prefix) || prefix.starts_with(name);
}

void bench_report(const char *name, const char *unit, double ours, const char *peer,
                  double theirs) {
    if (!std::string_view(name).starts_with(prefix)) return;
    std::printf(R"({"case": "%s", "unit": "%s", "ours": %.6g, "peer": "%s", "theirs": %.6g})"
                "\n",
                name, unit, ours, peer, theirs);
    std::fflush(stdout);
}

double bench_now_ms() {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration<double, std::milli>(now).count();
}

double bench_median(double *samples, size_t count) {
    std::sort(samples, samples + count);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

double bench_best_call_ms(void (*run)(void *context), void *context) {
    const double end = bench_now_ms() + 500;
    double best = 1e300;
    size_t group = 1;
    for (int rounds = 0; rounds < 5 || bench_now_ms() < end; rounds++) {
        const double start = bench_now_ms();
        for (size_t i = 0; i < group; i++) run(context);
        const double took = bench_now_ms() - start;
        best = std::min(best, took / static_cast<double>(group));
        if (took < 0.1) group *= 2;
    }
    return best;
}

const char *bench_folder() {
    static const TemporaryFolder folder;
    return folder.path.c_str();
}

void bench_require(bool holds, const char *what) {
    if (holds) return;
    std::fprintf(stderr, "benchmark failed: %s\n", what);
    std::exit(1);
}

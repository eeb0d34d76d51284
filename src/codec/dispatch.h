// Hot loops are written once, in portable code that compilers turn into vectors. On x86-64, whose
// baseline has only narrow ones, they are compiled again for wider ones and chosen at run time.
#pragma once

#define HOT_LOOP [[gnu::always_inline]] static inline

/// Defines `name_fastest`, given a HOT_LOOP `name` that returns nothing.
#ifdef __x86_64__
#define DISPATCHED(name, parameters, arguments)                                                    \
    [[gnu::target("avx2,bmi,bmi2")]] static void name##_avx2 parameters { name arguments; }        \
    [[gnu::noinline]] static void name##_baseline parameters { name arguments; }                   \
    static inline void name##_fastest parameters {                                                 \
        if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2")) {                    \
            name##_avx2 arguments;                                                                 \
        } else {                                                                                   \
            name##_baseline arguments;                                                             \
        }                                                                                          \
    }
#else
#define DISPATCHED(name, parameters, arguments)                                                    \
    static inline void name##_fastest parameters { name arguments; }
#endif

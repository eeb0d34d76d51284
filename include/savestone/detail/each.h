// Preprocessor loops for <savestone/describe.h>. Nothing here is for games to use.
#ifndef SAVESTONE_DETAIL_EACH_H
#define SAVESTONE_DETAIL_EACH_H

// clang-format off

#define SVS__UNPACK(...) __VA_ARGS__
#define SVS__SECOND(...) SVS__SECOND_(__VA_ARGS__, , )
#define SVS__SECOND_(first, second, ...) second

// SVS__EACH(op, T, a, b) gives `op(T, a) op(T, b)`, for up to 2,700 items. A macro cannot expand
// inside itself, so a loop within `op` is SVS__EACH_INNER.
//
// The items first become the sequence `(op, T, a)(op, T, b)`. That takes many rescans, which is why
// `op`, whose output is long, is applied only afterwards, by two macros that hand over to each other.
#define SVS__EACH(op, T, ...) SVS__WALK(SVS__SEQUENCE(op, T, __VA_ARGS__))
#define SVS__WALK(sequence) SVS__CLOSE(SVS__PING sequence)
#define SVS__PING(op, T, item) op(T, item) SVS__PONG
#define SVS__PONG(op, T, item) op(T, item) SVS__PING
#define SVS__PING_END
#define SVS__PONG_END

#define SVS__EACH_INNER(op, T, ...) SVS__WALK_INNER(SVS__SEQUENCE(op, T, __VA_ARGS__))
#define SVS__WALK_INNER(sequence) SVS__CLOSE(SVS__TICK sequence)
#define SVS__TICK(op, T, item) op(T, item) SVS__TOCK
#define SVS__TOCK(op, T, item) op(T, item) SVS__TICK
#define SVS__TICK_END
#define SVS__TOCK_END

#define SVS__CLOSE(...) SVS__CLOSE_(__VA_ARGS__)
#define SVS__CLOSE_(...) __VA_ARGS__##_END

#define SVS__SEQUENCE(op, T, ...) __VA_OPT__(SVS__SCAN3(SVS__SCAN3(SVS__STEP1(op, T, __VA_ARGS__))))
#define SVS__SCAN3(...) SVS__SCAN2(SVS__SCAN2(SVS__SCAN2(SVS__SCAN2(__VA_ARGS__))))
#define SVS__SCAN2(...) SVS__SCAN1(SVS__SCAN1(SVS__SCAN1(SVS__SCAN1(__VA_ARGS__))))
#define SVS__SCAN1(...) SVS__SCAN0(SVS__SCAN0(SVS__SCAN0(SVS__SCAN0(__VA_ARGS__))))
#define SVS__SCAN0(...) __VA_ARGS__
#define SVS__PARENS ()
#define SVS__AGAIN() SVS__STEP1
#define SVS__STEP1(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP2(op, T, __VA_ARGS__))
#define SVS__STEP2(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP3(op, T, __VA_ARGS__))
#define SVS__STEP3(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP4(op, T, __VA_ARGS__))
#define SVS__STEP4(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP5(op, T, __VA_ARGS__))
#define SVS__STEP5(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP6(op, T, __VA_ARGS__))
#define SVS__STEP6(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP7(op, T, __VA_ARGS__))
#define SVS__STEP7(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP8(op, T, __VA_ARGS__))
#define SVS__STEP8(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP9(op, T, __VA_ARGS__))
#define SVS__STEP9(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP10(op, T, __VA_ARGS__))
#define SVS__STEP10(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP11(op, T, __VA_ARGS__))
#define SVS__STEP11(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP12(op, T, __VA_ARGS__))
#define SVS__STEP12(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP13(op, T, __VA_ARGS__))
#define SVS__STEP13(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP14(op, T, __VA_ARGS__))
#define SVS__STEP14(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP15(op, T, __VA_ARGS__))
#define SVS__STEP15(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__STEP16(op, T, __VA_ARGS__))
#define SVS__STEP16(op, T, item, ...) (op, T, item) __VA_OPT__(SVS__AGAIN SVS__PARENS (op, T, __VA_ARGS__))

// clang-format on

#endif // layer: schema

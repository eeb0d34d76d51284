# Each wrong description must fail to compile, with the given words in the compiler's output.

cmake_minimum_required(VERSION 4.4)

set(prelude "#include <savestone/describe.h>
typedef enum { RED } Color;
typedef struct { int x; } Point;
typedef struct {
    Color color; Point point; int *numbers; int count; float ratio; float a[2], b[3];
} Thing;
typedef uint8_t Byte;
enum { HUGE = 300 };
#define BIT 1
SVS_ENUM(Color, RED);
SVS_STRUCT(Point, SVS_FIELD(x));
")

function(compile code)
  file(WRITE mistake.c "${prelude}${code};\n")
  execute_process(COMMAND ${COMPILER} -std=c23 -fsyntax-only -I${INCLUDE} mistake.c
                  RESULT_VARIABLE failed ERROR_VARIABLE output)
  return(PROPAGATE failed output)
endfunction()

function(refuses code words)
  compile("${code}")
  if(NOT failed OR NOT output MATCHES "error: [^\n]*${words}")
    message(SEND_ERROR "${code} should fail with \"${words}\", but gave:\n${output}")
  endif()
endfunction()

compile("SVS_STRUCT(Thing, SVS_FIELD_OF(color, Color), SVS_LIST(numbers, count, int))")
if(failed)
  message(FATAL_ERROR "A right description does not compile:\n${output}")
endif()

refuses("SVS_STRUCT(Thing, SVS_FIELD(color))" "color: an enum or a struct needs SVS_FIELD_OF")
refuses("SVS_STRUCT(Thing, SVS_FIELD(point))" "point: an enum or a struct needs SVS_FIELD_OF")
refuses("SVS_STRUCT(Thing, SVS_FIELD(numbers))" "a pointer SVS_LIST or SVS_OPTIONAL")
refuses("SVS_STRUCT(Thing, SVS_FIELD(missing))" "missing")
refuses("SVS_STRUCT(Thing, SVS_FIELD_OF(color, Point))" "color is not of type Point")
refuses("SVS_STRUCT(Thing, SVS_LIST(numbers, count, float))" "elements of type float")
refuses("SVS_STRUCT(Thing, SVS_LIST(numbers, ratio, int))" "ratio is not an integer")
refuses("SVS_STRUCT(Thing, SVS_BYTES(numbers, count))" "numbers does not hold bytes")
refuses("SVS_STRUCT(Thing, SVS_OPTIONAL(point, Point))" "point is not a pointer to Point")
refuses("SVS_STRUCT(Thing, SVS_PARALLEL(p, count, (SVS_COLUMN(a, float), SVS_COLUMN(b, float))))"
        "arrays of one length")
refuses("SVS_ENUM(Byte, HUGE)" "HUGE does not fit in Byte")
refuses("SVS_FLAGS(Byte, BIT)" "expected")
refuses("svs_value view(Thing *thing) { return SVS_AS(Point, thing); }" "not compatible")

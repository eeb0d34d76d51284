// What C makes of the description that cpp_test also compiles as C++.
#include "schema/everything.h"

const svs_type *const everything_in_c = SVS_TYPE(Everything);

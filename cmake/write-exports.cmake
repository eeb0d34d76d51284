# cmake -DNM= -DLIBRARY= -DNAME= -DOUTPUT= -P: writes a .def file of a static library's public names.

execute_process(COMMAND ${NM} --defined-only --extern-only ${LIBRARY} OUTPUT_VARIABLE symbols
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " T _?svs_[a-z][a-z0-9_]*" names "${symbols}")
list(TRANSFORM names REPLACE " T _?" "")
list(SORT names)
list(JOIN names "\n" names)
file(WRITE ${OUTPUT} "LIBRARY ${NAME}.dll\nEXPORTS\n${names}\n")

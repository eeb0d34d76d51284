// Random bytes for libsodium on WebAssembly. libsodium's own source for Emscripten calls
// require(), which bundlers refuse.
#include <stdlib.h>
#include <unistd.h>

void randombytes_stir(void) {}

void randombytes_buf(void *bytes, size_t size) {
    enum { MOST = 256 }; // For one call of getentropy.
    for (size_t done = 0; done < size; done += MOST) {
        if (getentropy((char *)bytes + done, size - done < MOST ? size - done : MOST)) abort();
    }
}

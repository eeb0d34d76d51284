#include "base/error.h"
#include "base/memory.h"
#include "journal/key.h"

#include <sodium.h>

static_assert(SEAL_NONCE_SIZE == crypto_aead_xchacha20poly1305_ietf_NPUBBYTES);
static_assert(SEAL_OVERHEAD - SEAL_NONCE_SIZE == crypto_aead_xchacha20poly1305_ietf_ABYTES);
static_assert(SVS_KEY_SIZE == crypto_aead_xchacha20poly1305_ietf_KEYBYTES);

// The nonce is random rather than counted, because generations repeat after a crash.
static void sodium_seal(const svs_key *key, uint8_t *sealed, size_t size, svs_span bound) {
    uint8_t *text = sealed + SEAL_NONCE_SIZE;
    randombytes_buf(sealed, SEAL_NONCE_SIZE);
    crypto_aead_xchacha20poly1305_ietf_encrypt(text, nullptr, text, size, bound.data, bound.size,
                                               nullptr, sealed, key->secret);
}

static bool sodium_unseal(const svs_key *key, svs_span sealed, svs_span bound, uint8_t *plain) {
    const uint8_t *nonce = sealed.data;
    return crypto_aead_xchacha20poly1305_ietf_decrypt(
               plain, nullptr, nullptr, nonce + SEAL_NONCE_SIZE, sealed.size - SEAL_NONCE_SIZE,
               bound.data, bound.size, nonce, key->secret) == 0;
}

svs_key *svs_key_create(const void *secret, size_t size, const svs_allocator *allocator,
                        svs_error *error) {
    if (!secret || size != SVS_KEY_SIZE) {
        svs_fail(error, SVS_MISUSE, "a key is %d random bytes, but this has %zu", SVS_KEY_SIZE,
                 secret ? size : 0);
        return nullptr;
    }
    if (sodium_init() < 0) {
        svs_fail(error, SVS_UNSUPPORTED, "libsodium could not start");
        return nullptr;
    }
    svs_key *key = svs__allocate(allocator, sizeof *key);
    if (!key) {
        svs__no_memory(error);
        return nullptr;
    }
    *key = (svs_key){.seal = sodium_seal,
                     .unseal = sodium_unseal,
                     .allocator = svs__allocator_or_default(allocator)};
    crypto_kdf_derive_from_key(key->secret, sizeof key->secret, 1, "svs-slot", secret);
    crypto_kdf_derive_from_key(key->check, sizeof key->check, 2, "svs-slot", secret);
    return key;
}

void svs_key_destroy(svs_key *key) {
    if (!key) return;
    const svs_allocator allocator = key->allocator;
    sodium_memzero(key, sizeof *key);
    svs__release(&allocator, key);
}

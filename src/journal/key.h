// A key carries its cipher, so that the core never links libsodium.
#pragma once

#include <savestone/encryption.h>

enum { KEY_CHECK_SIZE = 16, SEAL_NONCE_SIZE = 24, SEAL_OVERHEAD = SEAL_NONCE_SIZE + 16 };

/// A sealed message is a nonce, the ciphertext and a tag. `bound` is authenticated with it.
struct svs_key {
    /// `sealed` has `size` bytes of plaintext after room for the nonce, and room for the tag.
    void (*seal)(const svs_key *key, uint8_t *sealed, size_t size, svs_span bound);
    /// False if it is not what was sealed.
    bool (*unseal)(const svs_key *key, svs_span sealed, svs_span bound, uint8_t *plain);
    uint8_t check[KEY_CHECK_SIZE]; ///< Names the key in files, and gives nothing away.
    uint8_t secret[SVS_KEY_SIZE];
    svs_allocator allocator;
};

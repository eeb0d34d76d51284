/// Encrypted saves. Link savestone::encryption, which needs libsodium.
///
///     svs_key *key = svs_key_create(secret, SVS_KEY_SIZE, nullptr, &error);
///     svs_store *store = svs_store_open(
///         &(svs_store_options){.game = "Ember Road", .encryption = {.key = key}}, &error);
///     ...
///     svs_store_close(store);
///     svs_key_destroy(key);
///
/// Entries, their names and summaries are encrypted with XChaCha20-Poly1305, and a save that was
/// edited is refused. Slot names, sizes, times, versions and generation numbers stay readable.
///
/// A key that ships inside a game stops casual reading and editing. It does not stop a player who
/// digs the key out of the program, changes the game's memory, or puts back an older save.
#ifndef SAVESTONE_ENCRYPTION_H
#define SAVESTONE_ENCRYPTION_H

#include <savestone/base.h>

#define SVS_KEY_SIZE 32

/// Never changes, so any number of stores and threads may share one.
typedef struct svs_key svs_key;

/// Zeroed, saves are not encrypted. The keys must outlast the store.
typedef struct svs_encryption {
    const svs_key *key; ///< Every save is written with this one.
    /// Also accepted when loading. The next save rewrites the slot, history included, with `key`.
    const svs_key *const *old_keys;
    size_t old_key_count;
    /// Loads saves that are not encrypted although there is a `key`, and encrypts them at the next
    /// save. While this is set, anyone can hand the game a save of their own making.
    bool accept_plaintext;
    const void *reserved[2];
} svs_encryption;

/// Copies `size` random bytes, which must be SVS_KEY_SIZE. A password is not a key.
SVS_CHECKED_API svs_key *svs_key_create(const void *secret, size_t size,
                                        const svs_allocator *allocator, svs_error *error);

/// Wipes and frees the key. Accepts null.
SVS_API void svs_key_destroy(svs_key *key);

#endif // layer: journal

#include "journal/format.h"

#include "base/error.h"
#include "base/hash.h"

// The odd bytes show a transfer that changed line ends or cleared the top bit.
static constexpr uint8_t slot_magic[8] = {0x89, 'S', 'V', 'S', '\r', '\n', 0x1A, '\n'};
static constexpr uint8_t commit_magic[4] = {'S', 'V', 'S', 'C'};

static uint64_t slot_header_checksum(const slot_header *header) {
    return svs__hash(header, offsetof(slot_header, checksum), 0);
}

static uint64_t commit_header_checksum(const commit_header *header) {
    constexpr size_t skipped = sizeof header->checksum;
    return svs__hash((const uint8_t *)header + skipped, sizeof *header - skipped, 0);
}

static uint64_t front_checksum(const commit_header *header, const uint8_t *start) {
    return svs__hash(start + sizeof *header, (size_t)svs__body_offset(header) - sizeof *header, 0);
}

blob_record svs__blob_record(const stored_commit *commit, size_t index) {
    blob_record record;
    memcpy(&record, commit->start + svs__records_offset(&commit->header) + (index * sizeof record),
           sizeof record);
    return record;
}

// Chained over pieces, so that a blob can be checked or copied without being in memory whole.
uint64_t svs__blob_checksum(svs_span stored) {
    uint64_t checksum = 0;
    for (size_t done = 0; done < stored.size; done += BLOB_PIECE) {
        checksum = svs__hash((const uint8_t *)stored.data + done,
                             svs__min(stored.size - done, BLOB_PIECE), checksum);
    }
    return checksum;
}

bool svs__measure_commit(stored_commit *commit, uint64_t length) {
    commit->end = svs__blobs_offset(commit);
    for (size_t i = 0; i < commit->header.blob_count; i++) {
        const uint64_t size = svs__blob_record(commit, i).size;
        if (size == 0 || size > length - commit->end) return false;
        commit->end += size;
    }
    return true;
}

slot_header svs__slot_header(uint64_t length, uint64_t head_offset, uint64_t head_checksum) {
    slot_header header = {.format = SLOT_FORMAT,
                          .length = length,
                          .head_offset = head_offset,
                          .head_checksum = head_checksum};
    memcpy(header.magic, slot_magic, sizeof slot_magic);
    header.checksum = slot_header_checksum(&header);
    return header;
}

svs_status svs__check_slot_header(const slot_header *header) {
    if (memcmp(header->magic, slot_magic, sizeof slot_magic) != 0 ||
        header->checksum != slot_header_checksum(header)) {
        return SVS_DAMAGED;
    }
    return header->format == SLOT_FORMAT && header->features == 0 ? SVS_OK : SVS_NEWER;
}

svs_status svs__check_commit_header(const commit_header *header, uint64_t room) {
    if (memcmp(header->magic, commit_magic, sizeof commit_magic) != 0 ||
        header->checksum != commit_header_checksum(header)) {
        return SVS_DAMAGED;
    }
    if (header->format != SLOT_FORMAT || (header->features & ~FEATURE_ENCRYPTED)) return SVS_NEWER;
    const uint64_t least = header->features & FEATURE_ENCRYPTED ? SEAL_OVERHEAD : 0;
    const bool sound = header->ancestor_count <= MOST_ANCESTOR_RUNS && header->keep >= 1 &&
                       header->keep <= MOST_KEEP && header->id.generation <= INT64_MAX &&
                       header->summary_size >= least && header->body_size >= least &&
                       svs__body_offset(header) <= room &&
                       header->body_size <= room - svs__body_offset(header);
    return sound ? SVS_OK : SVS_DAMAGED;
}

bool svs__front_is_whole(const stored_commit *commit) {
    return commit->header.front_checksum == front_checksum(&commit->header, commit->start);
}

void svs__start_commit_header(commit_header *header) {
    memcpy(header->magic, commit_magic, sizeof commit_magic);
    header->format = SLOT_FORMAT;
}

void svs__finish_commit_header(commit_header *header, uint8_t *start, const svs_span *body,
                               size_t body_count) {
    header->front_checksum = front_checksum(header, start);
    header->body_checksum = svs__hash_parts(body, body_count);
    header->checksum = commit_header_checksum(header);
    memcpy(start, header, sizeof *header);
}

journal_generation svs__describe_commit(const commit_header *header) {
    return (journal_generation){
        .id = header->id,
        .time = header->time,
        .version = header->version,
        .stable = header->flags & COMMIT_STABLE,
        .new_game = header->flags & COMMIT_NEW_GAME,
        .pinned = header->flags & COMMIT_PINNED,
        .before_new_game = header->flags & COMMIT_BACKUP,
        .encrypted = header->features & FEATURE_ENCRYPTED,
        .deleted = header->flags & COMMIT_DELETED,
    };
}

static bool key_fits(const svs_key *key, const commit_header *header) {
    return key && memcmp(key->check, header->key_check, KEY_CHECK_SIZE) == 0;
}

// A slot can be deleted without its key, so a tombstone is plaintext. It can carry no data.
static bool is_bare_tombstone(const commit_header *header) {
    return (header->flags & COMMIT_DELETED) && header->link == 0 && header->summary_size == 0 &&
           header->blob_count == 0 && header->body_size == 2;
}

svs_status svs__choose_key(const journal_options *options, const commit_header *header,
                           const svs_key **key, svs_error *error) {
    const svs_encryption *keys = &options->encryption;
    *key = nullptr;
    if (!(header->features & FEATURE_ENCRYPTED)) {
        if (!keys->key || keys->accept_plaintext || is_bare_tombstone(header)) return SVS_OK;
        return svs_fail(error, SVS_WRONG_KEY,
                        "the save is not encrypted, but a key is set; to load and encrypt it, set "
                        "accept_plaintext");
    }
    if (key_fits(keys->key, header)) *key = keys->key;
    for (size_t i = 0; !*key && i < keys->old_key_count; i++) {
        if (key_fits(keys->old_keys[i], header)) *key = keys->old_keys[i];
    }
    if (*key || (options->key_optional && !keys->key)) return SVS_OK;
    return svs_fail(error, SVS_WRONG_KEY, "%s",
                    keys->key ? "the save is encrypted with another key; the file was not changed"
                              : "the save is encrypted, and no key was given");
}

svs_span svs__bound_bytes(const uint8_t *start, size_t section_offset) {
    constexpr size_t skipped = offsetof(commit_header, magic);
    return (svs_span){start + skipped, section_offset - skipped};
}

static svs_status unseal_section(const stored_commit *commit, size_t offset, size_t size,
                                 const svs_key *key, svs_buffer *plain, svs_error *error) {
    byte_writer writer = svs__writer(plain);
    char *room = svs__write_room(&writer, size - SEAL_OVERHEAD);
    if (!room) return svs__no_memory(error);
    if (!key->unseal(key, (svs_span){commit->start + offset, size},
                     svs__bound_bytes(commit->start, offset), (uint8_t *)room)) {
        return svs_fail(error, SVS_DAMAGED, "the save was edited after it was encrypted");
    }
    plain->size = size - SEAL_OVERHEAD;
    return svs__writer_finish(&writer, error);
}

svs_status svs__read_summary(const stored_commit *commit, const svs_key *key, svs_buffer *plain,
                             svs_error *error) {
    const commit_header *header = &commit->header;
    const size_t offset = svs__summary_offset(header);
    if (key) return unseal_section(commit, offset, header->summary_size, key, plain, error);
    byte_writer writer = svs__writer(plain);
    if (!(header->features & FEATURE_ENCRYPTED)) {
        svs__write(&writer, commit->start + offset, header->summary_size);
    }
    return svs__writer_finish(&writer, error);
}

svs_status svs__unseal_body(const stored_commit *commit, const svs_key *key, svs_buffer *plain,
                            svs_error *error) {
    return unseal_section(commit, (size_t)svs__body_offset(&commit->header),
                          (size_t)commit->header.body_size, key, plain, error);
}

#include "journal/lineage.h"

#include <string.h>

bool svs__same_commit(commit_id a, commit_id b) {
    return a.generation == b.generation && memcmp(a.run, b.run, sizeof a.run) == 0;
}

// From the end, where the run that is being written is.
static commit_id *find_run(const commit_lineage *lineage, commit_id id) {
    for (size_t i = lineage->runs.count; i-- > 0;) {
        commit_id *last = &lineage->runs.items[i];
        if (memcmp(last->run, id.run, sizeof id.run) == 0) return last;
    }
    return nullptr;
}

bool svs__lineage_includes(const commit_lineage *lineage, commit_id id) {
    const commit_id *last = find_run(lineage, id);
    return id.generation == 0 || (last && id.generation <= last->generation);
}

lineage_order svs__lineage_compare(const commit_lineage *a, const commit_lineage *b) {
    if (svs__same_commit(a->head, b->head)) return LINEAGE_SAME;
    if (svs__lineage_includes(a, b->head)) return LINEAGE_AHEAD;
    return svs__lineage_includes(b, a->head) ? LINEAGE_BEHIND : LINEAGE_DIVERGED;
}

bool svs__lineage_add(commit_lineage *lineage, commit_id id, const svs_allocator *allocator) {
    commit_id *place = find_run(lineage, id);
    if (!place && lineage->runs.count < MOST_ANCESTOR_RUNS) {
        return LIST_PUSH(allocator, &lineage->runs, id);
    }
    if (!place) {
        place = lineage->runs.items;
        for (size_t i = 1; i < lineage->runs.count; i++) {
            commit_id *last = &lineage->runs.items[i];
            if (last->generation < place->generation) place = last;
        }
    }
    if (id.generation >= place->generation) *place = id;
    return true;
}

void svs__lineage_free(commit_lineage *lineage, const svs_allocator *allocator) {
    svs__release(allocator, lineage->runs.items);
    *lineage = (commit_lineage){};
}

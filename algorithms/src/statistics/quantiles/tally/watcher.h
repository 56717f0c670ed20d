// Counts each 16-bit value that is inside a bracket, and the others only by how many brackets start below them.
//
// The values with one upper byte are a page. A *fine* page has a count for each value in local memory. That has no room
// for all the pages round zero, but those far from a bracket's ends are *sparse*, and are counted in global memory.

#define WATCHES 1
#define PAGES 256
// A fine page's entry is the number of its counts, from 1. Any other's is the place of its count, among number 0's.
#define COARSE 64
#define SPARSE (COARSE + BRACKETS + 1)
#define RUNS 4

typedef struct {
    LOCAL const u8 *entries;
    LOCAL u32 *counts;
    GLOBAL u32 *tallies;
} Watcher;

FUNCTION void count_locally(Watcher *watcher, rank bits, u32 entry) {
    local_atomic_add(watcher->counts + (entry < COARSE ? entry << 8 | bits % 256 : entry), 1);
}

FUNCTION void count_if_sparse(Watcher *watcher, rank bits, u32 entry) {
    if (entry >= SPARSE) {
        global_atomic_add(watcher->tallies + bits, 1);
    }
}

FUNCTION void watch_value(Watcher *watcher, rank bits) {
    count_locally(watcher, bits, watcher->entries[bits >> 8]);
    count_if_sparse(watcher, bits, watcher->entries[bits >> 8]);
}

FUNCTION void watch_column(Watcher *watcher, const rank *bits) {
    // No compiler moves a load from local memory past an addition to it, so these all come first.
    u32 entries[DEPTH], greatest[RUNS] = {0}, greatest_of_all = 0;
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        entries[step] = watcher->entries[bits[step] >> 8];
        greatest[step % RUNS] = max(greatest[step % RUNS], entries[step]);
    }
    UNROLL for (u32 run = 0; run < RUNS; run++) {
        greatest_of_all = max(greatest_of_all, greatest[run]);
    }
    // A wave's column seldom has a sparse value, and hardly ever two.
    if (greatest_of_all >= SPARSE) {
        UNROLL for (u32 run = 0; run < RUNS; run++) {
            if (greatest[run] >= SPARSE) {
                UNROLL for (u32 step = run; step < DEPTH; step += RUNS) {
                    count_if_sparse(watcher, bits[step], entries[step]);
                }
            }
        }
    }
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        count_locally(watcher, bits[step], entries[step]);
    }
}

// How a group learns the counts of the tiles before its own, in the same launch, without relying on any other group.
//
// For each digit a thread adds up the earlier statuses, back to one that is inclusive. If one has not come after so many
// polls, the group counts that tile itself, as in Smith, Levien and Owens's "Decoupled Fallback".

// Statuses read at once. A read takes as long as several tiles do.
#define WINDOW 2
#define OWNED_DIGITS ((RADIX + GROUP_SIZE - 1) / GROUP_SIZE)
#define EACH_OWNED_DIGIT \
    UNROLL for (u32 own = 0, digit = local_id(); own < OWNED_DIGITS; own++, digit += GROUP_SIZE) if (digit < RADIX)

// One digit's way back through a portion.
typedef struct {
    u32 tiles_left, sum;
} Walk;

// The tile that some thread is still waiting for, if `waiting` is not 0.
typedef struct {
    u32 waiting, tile;
} Stall;

// Goes on until the walk ends, or so many polls have brought nothing. `column` is the digit's status in the portion's first tile.
FUNCTION void walk_back(Walk *walk, GLOBAL u32 *column, u32 mark, u32 polls, LOCAL Stall *stall) {
    while (walk->tiles_left > 0 && polls > 0) {
        u32 seen[WINDOW];
        UNROLL for (u32 back = 0; back < WINDOW; back++) {
            seen[back] = back < walk->tiles_left ? global_atomic_load(column + (walk->tiles_left - 1 - back) * RADIX) : ~mark;
        }
        polls -= (seen[0] & MARK) != mark;
        bool goes_on = true;
        UNROLL for (u32 back = 0; back < WINDOW; back++) {
            goes_on &= (seen[back] & MARK) == mark;
            walk->sum += goes_on ? seen[back] & COUNT_BITS : 0;
            walk->tiles_left = !goes_on ? walk->tiles_left : (seen[back] & INCLUSIVE) != 0 ? 0 : walk->tiles_left - 1;
            goes_on &= walk->tiles_left > 0;
        }
    }
    if (walk->tiles_left > 0 && local_atomic_add(&stall->waiting, 1) == 0) {
        stall->tile = walk->tiles_left - 1;
    }
}

// Counts the stalled tile, of the portion whose keys and statuses these are, and publishes it. The whole group must call it.
FUNCTION void fall_back(GLOBAL const stored *keys, bool are_codes, GLOBAL u32 *statuses, u32 mark, Digits digits, Place place,
                        LOCAL Stall *stall, LOCAL u32 *bins) {
    const u32 tile = stall->tile;
    clear_local(bins, RADIX);
    group_barrier();
    for (u32 index = local_id(); index < TILE; index += GROUP_SIZE) {
        const rank key = keys[tile * TILE + index];
        local_atomic_add(bins + digit_of(are_codes ? key : encoded(key, digits.coding), digits, place), 1);
    }
    if (local_id() == 0) {
        stall->waiting = 0;
    }
    group_barrier();
    EACH_OWNED_DIGIT {
        // The tile's own group may have come meanwhile, with a status that says more.
        GLOBAL u32 *status = statuses + tile * RADIX + digit;
        const u32 old = global_atomic_load(status);
        if ((old & MARK) != mark) {
            global_atomic_compare_swap(status, old, mark | bins[digit]);
        }
    }
}

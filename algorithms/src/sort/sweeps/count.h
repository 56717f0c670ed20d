// The one counting read. For each row and place it adds up how many keys have a digit below each, and it notes the
// places at which the row's keys differ. It also clears the statuses for `look_back.h`.

#define CHUNK (GROUP_SIZE * DEPTH)
#define OWNED_BINS (RADIX / WAVE_LANES)

FUNCTION void count_codes(LOCAL u32 *bins, const rank *codes, u32 count, Digits digits) {
    UNROLL for (u32 number = 0; number < MOST_PLACES; number++) {
        if (number < digits.places) {
            const Place place = place_at(digits, number);
            UNROLL for (u32 step = 0; step < count; step++) {
                local_atomic_add(bins + number * RADIX + ((u32)(codes[step] >> place.shift) & place.mask), 1);
            }
        }
    }
}

// Replaces each count of one place with the sum of those before it. The whole wave must call it.
FUNCTION void sum_bins(LOCAL u32 *bins) {
    bins += local_id() % WAVE_LANES * OWNED_BINS;
    u32 counts[OWNED_BINS], own = 0, total;
    UNROLL for (u32 bin = 0; bin < OWNED_BINS; bin++) {
        counts[bin] = bins[bin];
        own += counts[bin];
    }
    u32 before = wave_prefix_sum(own, &total);
    UNROLL for (u32 bin = 0; bin < OWNED_BINS; bin++) {
        bins[bin] = before;
        before += counts[bin];
    }
}

FUNCTION void set_bits(GLOBAL u32 *word, u32 bits) {
    for (u32 expected = 0; (bits & ~expected) != 0;) {
        const u32 found = global_atomic_compare_swap(word, expected, expected | bits);
        expected = found == expected ? bits : found;
    }
}

KERNEL void count_digits(PARAMETERS) {
    LOCAL_ARRAY(u32, bins, MOST_PLACES * RADIX);
    const u32 thread = local_id(), bin_count = digits.places * RADIX;
    for (u64 word = (u64)group_id() * GROUP_SIZE + thread; word < status_words; word += (u64)group_count() * GROUP_SIZE) {
        statuses[word] = 0;
    }
    for (u64 piece = group_id(); piece < rows * shares; piece += group_count()) {
        const u64 row = rows > 1 ? piece / shares : 0, start = (piece - row * shares) * share_len;
        const u32 end = (u32)min(share_len, len - start);
        GLOBAL const stored *share = keys + keys_offset + row * len + start;
        const rank leader = encoded(*(share - start), digits.coding);
        clear_local(bins, bin_count);
        group_barrier();

        rank codes[DEPTH];
        for (u32 first = thread; first < end / CHUNK * CHUNK; first += CHUNK) {
            UNROLL for (u32 step = 0; step < DEPTH; step++) {
                codes[step] = merged_ties(encoded((share + first)[step * GROUP_SIZE], digits.coding), digits);
            }
            count_codes(bins, codes, DEPTH, digits);
        }
        for (u32 index = end / CHUNK * CHUNK + thread; index < end; index += GROUP_SIZE) {
            codes[0] = merged_ties(encoded(share[index], digits.coding), digits);
            count_codes(bins, codes, 1, digits);
        }
        group_barrier();

        u32 varying = 0;
        for (u32 number = 0; thread == 0 && number < digits.places; number++) {
            varying |= (u32)(bins[number * RADIX + digit_of(leader, digits, place_at(digits, number))] != end) << number;
        }
        group_barrier();
        for (u32 number = thread / WAVE_LANES; number < digits.places; number += WAVES) {
            sum_bins(bins + number * RADIX);
        }
        group_barrier();

        GLOBAL Counter *table = tables + row * (bin_count + 1);
        for (u32 bin = thread; bin < bin_count; bin += GROUP_SIZE) {
            // To carry, a thread must wait for the sum.
            if (len >> 32 == 0) {
                global_atomic_add(&table[bin].low, bins[bin]);
            } else {
                add_to_counter(table + bin, bins[bin]);
            }
        }
        set_bits(&table[bin_count].low, varying);
    }
}

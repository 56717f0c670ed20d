// Each group sorts a sample of its own, and from it estimates each quantile, once from below and once from above.

#define SAMPLES (GROUP_SIZE * SORT_DEPTH)

FUNCTION u32 scrambled(u32 number) {
    number *= 0x9e3779b9u;
    number = (number ^ number >> 15) * 0x85ebca6bu;
    return (number ^ number >> 13) * 0xc2b2ae35u;
}

KERNEL void sample(PARAMETERS) {
    LOCAL_POOL(rank, sorted);
    // One element at random from each of some equal stretches, so that neither order nor a period in the data biases it.
    rank ranks[SORT_DEPTH];
    UNROLL for (u32 step = 0; step < SORT_DEPTH; step++) {
        const u32 place = step * GROUP_SIZE + local_id();
        const u64 random = scrambled(group_id() * SAMPLES + place);
        ranks[step] = rank_of(input[input_offset + place * stretch + mul_high_u64(random << 32, stretch)]);
    }
    // Clearing these here spares a launch.
    for (u32 word = group_id() * GROUP_SIZE + local_id(); word < count_words; word += group_count() * GROUP_SIZE) {
        counts[word] = 0;
    }
    sort_into(sorted, ranks, SAMPLES);

    for (u32 place = local_id(); place < TARGETS; place += GROUP_SIZE) {
        u32 numbers = 0, share = 0;
        for (u32 reach = SAMPLES; reach > 0; reach /= 2) {
            numbers += numbers + reach <= SAMPLES && !is_nan(sorted[numbers + reach - 1]) ? reach : 0;
        }
        UNROLL for (u32 bracket = 0; bracket < BRACKETS; bracket++) {
            share = bracket == place / 2 ? shares.of[bracket] : share;
        }
        // The median of a binomial count lies within 1 of its mean. Below the first sample this wraps.
        const u32 at = mul_high_u32(numbers, share) + (place % 2 == 0 ? -1 : 1);
        estimates[place * group_count() + group_id()] = at < numbers ? sorted[at] : place % 2 == 0 ? 0 : LAST_RANK;
    }
}

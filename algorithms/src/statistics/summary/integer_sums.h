// The host's `Moments` for integers: exact until the last rounding.

#define unscaled(x, own) (x)

// The double nearest a number of two words.
FUNCTION wide nearest(u64 low, u64 high) {
    if (high == 0) {
        return wide_of_count(low);
    }
    // A bit far below the double's last says whether anything was dropped.
    const u32 shift = leading_zeros_u64(high);
    const u64 top = high << shift | low >> 1 >> (63 - shift) | (low << shift != 0);
    return wide_mul(wide_of_count(top), power_of_two(64 - (i32)shift));
}

// Adds `a·b`, shifted up by `place` words, to a number of four words, or else subtracts it. Both wrap.
FUNCTION void accumulate(u64 *words, u32 place, u64 a, u64 b, bool subtracts) {
    u64 carry = 0;
    UNROLL for (u32 word = 0; word < 4; word++) {
        // The upper half of a product is never all ones, so the carry fits it.
        const u64 term = (word == place ? a * b : word == place + 1 ? mul_high_u64(a, b) : 0) + carry;
        carry = subtracts ? words[word] < term : words[word] + term < term;
        words[word] += subtracts ? 0 - term : term;
    }
}

FUNCTION wide scaled_sum(Partial own) {
    u64 sum[4] = {own.sums[0], own.sums[1], 0, 0};
    accumulate(sum, 0, own.count, ZERO_RANK, true);
    const bool is_negative = sum[3] != 0;
    return with_sign(is_negative ? nearest(0 - sum[0], ~sum[1] + (sum[0] == 0)) : nearest(sum[0], sum[1]), is_negative);
}

// The sum of the squared distances from the mean, from count·squares − sum².
FUNCTION wide scaled_spread(Partial own) {
    u64 words[4] = {0, 0, 0, 0};
    UNROLL for (u32 word = 0; word < 3; word++) {
        accumulate(words, word, own.sums[2 + word], own.count, false);
    }
    UNROLL for (u32 pair = 0; pair < 4; pair++) {
        accumulate(words, pair / 2 + pair % 2, own.sums[pair / 2], own.sums[pair % 2], true);
    }
    const wide spread = wide_add(wide_mul(nearest(words[2], words[3]), power_of_two(128)), nearest(words[0], words[1]));
    return wide_div(spread, wide_of_count(own.count));
}

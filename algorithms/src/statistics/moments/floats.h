// The host's `FloatSums`, operation for operation, so that the bits agree.

#define POWER_OF_TWO_BITS(exponent) ((u64)(1023 + (exponent)) << 52)
#define UNSCALED_EXPONENT 400
#define STEP_EXPONENT 600

typedef struct {
    u64 count;
    u64 low;
    u64 high;
    i64 scale;
    wide centre;
    wide offsets;
    wide squares;
    wide sum;
    wide sum_error;
} Sums;

FUNCTION Partial packed(Sums own) {
    const Partial stored_form = {own.count, own.low, own.high,
                                 {(u64)own.scale, wide_bits(own.centre), wide_bits(own.offsets), wide_bits(own.squares),
                                  wide_bits(own.sum), wide_bits(own.sum_error)}};
    return stored_form;
}

FUNCTION Sums unpacked(Partial own) {
    const Sums sums = {own.count, own.low, own.high, (i64)own.sums[0], wide_from_bits(own.sums[1]), wide_from_bits(own.sums[2]),
                       wide_from_bits(own.sums[3]), wide_from_bits(own.sums[4]), wide_from_bits(own.sums[5])};
    return sums;
}

FUNCTION Sums no_values(void) {
    const Sums none = {0, ~(u64)0, 0, 0, 0, 0, 0, 0, 0};
    return none;
}

FUNCTION wide value_of(rank bits, key own, wide factor) {
#if ELEMENT_BYTES == 8
    return wide_mul(own, factor);
#elif KEY_IS_FLOAT
    return wide_of_f32(f32_bits(own));
#else
    return wide_of_f32(single_bits(bits));
#endif
}

// What a lane keeps beside its sums, in the types that are quickest.
typedef struct {
    key low;
    key high;
    u32 count;
} Seen;

FUNCTION rank first_number(const rank *bits) {
    rank found = bits[0];
    if (is_nan_key(key_of(found))) {
        found = 0;
        UNROLL for (u32 back = 1; back < DEPTH; back++) {
            found = is_nan_key(key_of(bits[DEPTH - back])) ? found : bits[DEPTH - back];
        }
    }
    return found;
}

FUNCTION void add_column(Sums *own, Seen *seen, const rank *bits, const key *keys, wide factor, bool skips_nans) {
    UNROLL for (u32 step = 0; step < DEPTH; step++) {
        if (!skips_nans || !is_nan_key(keys[step])) {
            const wide value = value_of(bits[step], keys[step], factor), offset = wide_sub(value, own->centre);
            seen->low = lesser_key(seen->low, keys[step]);
            seen->high = greater_key(seen->high, keys[step]);
            seen->count++;
#if ELEMENT_BYTES == 8
            own->offsets = wide_add(own->offsets, offset);
#endif
            own->squares = wide_add(own->squares, wide_mul(offset, offset));
            own->sum = wide_add(own->sum, value);
        }
    }
}

// Whether the whole wave's column is known to have no NaN. Only a watched read of halves gains by asking.
FUNCTION bool has_only_numbers(Block block, const key *keys) {
#if WATCHES && ELEMENT_BYTES == 2
    bool has_nan = false;
    UNROLL for (u32 step = 0; step < DEPTH; step += 2) {
        // One comparison tests both.
        has_nan |= is_nan_key(keys[step]) | is_nan_key(keys[(step + 1) % DEPTH]);
    }
    return block.is_whole && !wave_any_bit(has_nan, 0);
#else
    return false;
#endif
}

FUNCTION Sums sum_scaled_lane(Block block, u32 lane, u32 len, i32 scale, Watcher *watcher) {
    const wide factor = wide_from_bits(POWER_OF_TWO_BITS(-STEP_EXPONENT * scale));
    Sums own = no_values();
    Seen seen = {key_of_rank(LAST_RANK), key_of_rank((rank)0), 0};
    for (u32 first = lane; first < len; first += DEPTH << block.lane_bits) {
        rank bits[DEPTH];
        // The padding is a NaN.
        load_lane(bits, block, first, len, SIGN_BIT - 1);
        if (seen.count == 0) {
            const rank centre = first_number(bits);
            own.centre = value_of(centre, key_of(centre), factor);
        }
#if WATCHES
        if (block.is_whole && scale == 0) {
            watch_column(watcher, bits);
        }
#endif
        key keys[DEPTH];
        UNROLL for (u32 step = 0; step < DEPTH; step++) {
            keys[step] = key_of(bits[step]);
        }
        if (has_only_numbers(block, keys)) {
            add_column(&own, &seen, bits, keys, factor, false);
        } else {
            add_column(&own, &seen, bits, keys, factor, true);
        }
    }
#if ELEMENT_BYTES <= 4
    own.offsets = wide_sub(own.sum, wide_mul(wide_of_count(seen.count), own.centre));
#endif
    own.count = seen.count;
    own.low = rank_of_key(seen.low);
    own.high = rank_of_key(seen.high);
    own.scale = scale;
    return own;
}

FUNCTION Sums sum_lane(Block block, u32 lane, u32 len, Watcher *watcher) {
#if ELEMENT_BYTES == 8
    // The first try finds the lane's scale, and nearly always has used it.
    for (i32 scale = 0;;) {
        Sums own = sum_scaled_lane(block, lane, len, scale, watcher);
        const u64 magnitude = max(LAST_RANK - own.low, own.high) - INFINITY_BITS;
        own.scale = (magnitude >= POWER_OF_TWO_BITS(UNSCALED_EXPONENT)) - (magnitude < POWER_OF_TWO_BITS(-UNSCALED_EXPONENT));
        if (own.scale == scale || scale != 0 || own.count == 0 || magnitude == 0) {
            return own;
        }
        scale = (i32)own.scale;
    }
#else
    return sum_scaled_lane(block, lane, len, 0, watcher);
#endif
}

FUNCTION Sums rescaled(Sums own, i64 scale) {
#if ELEMENT_BYTES == 8
    const f64 step = f64_from_bits(POWER_OF_TWO_BITS(-STEP_EXPONENT));
    for (; own.scale < scale; own.scale++) {
        own.centre *= step;
        own.offsets *= step;
        own.squares = own.squares * step * step;
        own.sum *= step;
        own.sum_error *= step;
    }
#endif
    return own;
}

FUNCTION Sums about(Sums own, wide centre) {
    const wide shift = wide_sub(own.centre, centre);
    const wide offsets = wide_add(own.offsets, wide_mul(wide_of_count(own.count), shift));
    own.squares = wide_add(own.squares, wide_mul(shift, wide_add(own.offsets, offsets)));
    own.offsets = offsets;
    own.centre = centre;
    return own;
}

FUNCTION Sums merged(Sums a, Sums b) {
    if (b.count == 0) {
        return a;
    }
    if (a.count == 0) {
        return b;
    }
    a = rescaled(a, b.scale);
    b = rescaled(b, a.scale);
    const u64 count = a.count + b.count;
    const wide centre = wide_add(a.centre, wide_div(wide_add(a.offsets, about(b, a.centre).offsets), wide_of_count(count)));
    a = about(a, centre);
    b = about(b, centre);
    const wide sum = wide_add(a.sum, b.sum), b_share = wide_sub(sum, a.sum);
    const wide lost = wide_add(wide_sub(a.sum, wide_sub(sum, b_share)), wide_sub(b.sum, b_share));
    const Sums both = {count, min(a.low, b.low), max(a.high, b.high), a.scale, centre, wide_add(a.offsets, b.offsets),
                          wide_add(a.squares, b.squares), sum, wide_add(wide_add(a.sum_error, b.sum_error), lost)};
    return both;
}

// A value's bin is the number of thresholds at or below its rank. They lie in TABLE memory.

FUNCTION u32 guess_bin(Scale scale, rank bits) {
#if !IS_FLOAT
    const f32 distance = (f32)(rank_of(bits) - (rank)scale.origin_rank);
#elif ELEMENT_BYTES == 8
    const f32 distance = (f32)(f64_from_bits(bits) - f64_from_bits(scale.origin_bits));
#else
    const f32 distance = f32_from_bits(single_bits(bits)) - f32_from_bits(single_bits((u32)scale.origin_bits));
#endif
    const f32 place = distance * scale.bins_per_unit;
    const u32 inside = place >= 0 && place < (f32)scale.even_bins ? (u32)place : scale.even_bins;
    return is_nan(rank_of(bits)) ? scale.thresholds : rank_of(bits) < (rank)scale.origin_rank ? 0 : min(inside + 1, scale.thresholds);
}

FUNCTION u32 bin_of(Scale scale, TABLE const rank *thresholds, rank bits) {
    const rank position = rank_of(bits);
    const u32 count = scale.thresholds, guess = guess_bin(scale, bits);
    const bool too_high = guess > 0 && thresholds[guess - 1] > position;
    const bool too_low = guess < count && thresholds[guess] <= position;
    u32 low = too_high ? 0 : guess + too_low, high = too_low ? count : guess - too_high;
    while (low < high) {
        const u32 middle = (low + high) / 2;
        if (thresholds[middle] <= position) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

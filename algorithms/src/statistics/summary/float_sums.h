// The host's `Moments` for floats, operation for operation.

// Undoes the scaling that keeps the squares of f64 in range.
FUNCTION wide unscaled(wide x, Partial own) {
    return ELEMENT_BYTES == 8 ? wide_div(x, power_of_two(-600 * (i32)own.sums[0])) : x;
}

FUNCTION wide scaled_sum(Partial own) {
    return wide_add(wide_from_bits(own.sums[4]), wide_from_bits(own.sums[5]));
}

// The sum of the squared distances from the mean.
FUNCTION wide scaled_spread(Partial own) {
    const wide offsets = wide_from_bits(own.sums[2]);
    return wide_sub(wide_from_bits(own.sums[3]), wide_mul(offsets, wide_div(offsets, wide_of_count(own.count))));
}

// Finds an element in two strided layouts at once. Negative strides wrap around, as unsigned numbers.

typedef struct {
    u64 from, to;
} Place;

// Takes the position along `axis` off `index`, with no division.
FUNCTION u64 take_position(u64 *index, u64 len, u64 reciprocal) {
    u64 quotient = mul_high_u64(*index, reciprocal), position = *index - quotient * len;
    const bool is_short = position >= len;
    *index = quotient + is_short;
    return is_short ? position - len : position;
}

// The place of the `index`th element along the axes from `first_axis` on.
FUNCTION Place place_of(u64 index, u32 first_axis, CopyAxes axes) {
    Place place = {0, 0};
    UNROLL for (u32 axis = 0; axis < AXES; axis++) {
        if (axis >= first_axis) {
            const u64 position = axis + 1 < AXES ? take_position(&index, axes.len[axis], axes.reciprocal[axis]) : index;
            place.from += position * axes.from[axis];
            place.to += position * axes.to[axis];
        }
    }
    return place;
}

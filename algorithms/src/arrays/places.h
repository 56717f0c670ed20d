// Finds an element in two strided layouts at once. Negative strides wrap around, as unsigned numbers.

typedef struct {
    u64 from, to;
} Place;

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

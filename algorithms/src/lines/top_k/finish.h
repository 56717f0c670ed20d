// Writes the indices and the keys that the first `k` of each row of `places` stand for. With `block_bits`, the places
// count in the row's chosen blocks.
KERNEL void finish_top_k(PARAMETERS) {
    for (u64 at = (u64)group_id() * GROUP_SIZE + local_id(); at < count; at += (u64)group_count() * GROUP_SIZE) {
        const u64 row = at / k;
        u32 index = places[row * places_len + (at - row * k)];
        if (block_bits > 0) {
            index = chosen[row * k + (index >> block_bits)] << block_bits | (index & ((1u << block_bits) - 1));
        }
        if (is_last) {
            ((GLOBAL u64 *)indices)[indices_offset + at] = index;
            values[values_offset + at] = keys[keys_offset + row * len + index];
        } else {
            indices[indices_offset + at] = index;
        }
    }
}

// Copies each row's `k` chosen blocks to a row of their own. What lies past the row's end becomes the worst key.
KERNEL void pick_blocks(PARAMETERS) {
    for (u64 at = (u64)group_id() * GROUP_SIZE + local_id(); at < count; at += (u64)group_count() * GROUP_SIZE) {
        const u64 block = at >> block_bits, row = block / k;
        const u64 index = ((u64)chosen[block] << block_bits) + (at - (block << block_bits));
        picked[at] = index < len ? keys[keys_offset + row * len + index] : (stored)decoded(GREATEST_CODE, coding);
    }
}

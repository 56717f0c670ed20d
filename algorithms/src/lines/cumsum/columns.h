// A thread walks down one chunk of a column, DEPTH elements at a time. `chunk_sums` has a number for each thread.
KERNEL void scan_columns(PARAMETERS) {
    for (u64 thread = (u64)group_id() * GROUP_SIZE + local_id(); thread < count; thread += (u64)group_count() * GROUP_SIZE) {
        const u64 chunk = thread / inner, plane = chunk / chunks, first = (chunk - plane * chunks) * chunk_len;
        const u32 rows = (u32)min((u64)chunk_len, len - first);
        u64 at = (plane * len + first) * inner + (thread - chunk * inner);

        const Sum carry = pass != Scan_Totals && chunks > 1 ? chunk_sums[thread] : ZERO;
        // For each set digit of `block`, the sum of the blocks that it stands for.
        Sum lefts[LEVELS], total = ZERO;
        UNROLL for (u32 level = 0; level < LEVELS; level++) {
            lefts[level] = ZERO;
        }
        for (u32 block = 0; block * DEPTH < rows; block++, at += DEPTH * inner) {
            const u32 left = rows - block * DEPTH;
            rank bits[DEPTH];
            UNROLL for (u32 step = 0; step < DEPTH; step++) {
                bits[step] = step < left ? (input + input_offset + at)[step * inner] : 0;
            }
            Sum values[DEPTH], tree[DEPTH];
            UNROLL for (u32 step = 0; step < DEPTH; step++) {
                values[step] = widened(bits[step]);
            }
            total = sweep_up(values, tree);
            if (pass != Scan_Totals) {
                Sum before = carry;
                UNROLL for (u32 level = LEVELS; level > 0; level--) {
                    before = block >> (level - 1) & 1 ? before + lefts[level - 1] : before;
                }
                sweep_down(tree, before, DEPTH);
                UNROLL for (u32 step = 0; step < DEPTH; step++) {
                    if (step < left) {
                        const Sum sum = pass == Scan_Exclusive ? tree[step] : tree[step] + values[step];
                        (output + output_offset + at)[step * inner] = narrowed(sum);
                    }
                }
            }
            // As in counting, the lowest set digits carry into the first that is clear.
            const u32 cleared = block & ~(block + 1), set = ~block & (block + 1);
            UNROLL for (u32 level = 0; level < LEVELS; level++) {
                total = cleared >> level & 1 ? lefts[level] + total : total;
                lefts[level] = set >> level & 1 ? total : lefts[level];
            }
        }
        if (pass == Scan_Totals) {
            chunk_sums[thread] = total;
        }
    }
}

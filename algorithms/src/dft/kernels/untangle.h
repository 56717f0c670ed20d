// Finishes a real transform, where its last pass could not: each line here is one pair
// of mirrored bins, and its target index is the lower of the two.

KERNEL void untangle_bins(PARAMETERS) {
    DECLARE_PASS(pass);
    const u32 number = group_id() * GROUP_SIZE + local_id();
    if (number >= numbers.geometry.lines) {
        return;
    }
    const Line line = locate(&pass, number);
    const u32 bin = line.target_index, gap = numbers.geometry.mirror.modulus / 2 - 2 * bin;
    cplx bins[2] = {load_element(&pass, line, 0, 0), load_element(&pass, line, bin == 0 ? 0 : gap, 0)};
    untangle(bins, root_of_unity(numbers.geometry.mirror, bin));
    store_bins(&pass, line, 0, gap, bins);
}

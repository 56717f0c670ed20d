KERNEL void compare_each(PARAMETERS) {
    Visitor visitor = {PAIRS, results + results_offset};
    visit_all(&visitor, extent);
}

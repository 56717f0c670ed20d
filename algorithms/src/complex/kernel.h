KERNEL void complex_elementwise(PARAMETERS) {
    Visitor visitor = {{a_offset, b_offset, c_offset, output_offset}, op, arity, factor, a, b, c, output};
    visit_all(&visitor, extent);
}

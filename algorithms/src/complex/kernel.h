// No pointer is RESTRICT: the output may be one of the inputs.
KERNEL void complex_elementwise(Extent extent, Task task, real factor, GLOBAL const real *a, GLOBAL const real *b,
                                GLOBAL const real *c, GLOBAL real *output) {
    Visitor visitor = {task, factor, a, b, c, output};
    scan(&visitor, extent);
}

// Every function refuses a NULL, a wrong type and a wrong length, and says why.

#include <string.h>

#include "../examples/require.h"

_Static_assert(sizeof(wl_complex_f32) == 8 && _Alignof(wl_complex_f32) == 8, "as hipFloatComplex");
_Static_assert(sizeof(wl_complex_f64) == 16 && _Alignof(wl_complex_f64) == 16, "as hipDoubleComplex");

#define REFUSED(status, words, call) REQUIRE((call) == (status) && strstr(wl_last_error(), words))
#define NEEDS(name, call) REFUSED(WL_INVALID_ARGUMENT, "`" name "` is NULL", call)

static wl_engine *cpu;
static wl_buffer *floats, *integers, *complex_numbers, *bytes;
static wl_plan *plan;
static const size_t len = 4;

static void nulls(void) {
    wl_engine *engine = cpu;
    wl_buffer *buffer = floats;
    wl_plan *made;
    void *handle;
    size_t offset;
    float data[4] = {0};
    double point = 0.5;
    wl_extrema extrema;
    wl_comparison comparison;
    wl_summary summary;

    NEEDS("selector", wl_open(NULL, &engine));
    NEEDS("engine", wl_buffer_new(NULL, WL_F32, 1, &buffer));
    REQUIRE(engine == NULL && buffer == NULL);
    NEEDS("created", wl_open("cpu", NULL));
    NEEDS("engine", wl_synchronize(NULL));
    NEEDS("engine", wl_native_queue(NULL, &handle, &handle));
    NEEDS("memory", wl_buffer_wrap(cpu, WL_F32, NULL, 16, 1, &buffer));
    NEEDS("buffer", wl_buffer_slice(NULL, 0, 0, &buffer));
    NEEDS("buffer", wl_buffer_native(NULL, &handle, &offset));
    NEEDS("to", wl_write(NULL, WL_F32, data, 4));
    NEEDS("data", wl_write(floats, WL_F32, NULL, 4));
    NEEDS("data", wl_read(floats, WL_F32, NULL, 4));
    NEEDS("output", wl_convert(floats, NULL));
    NEEDS("b", wl_complex(WL_MUL, complex_numbers, NULL, NULL, complex_numbers));
    NEEDS("a", wl_complex_scale(NULL, 2, complex_numbers));
    NEEDS("lengths", wl_plan_dft(cpu, WL_F32, NULL, 1, 1, WL_NORM_NONE, &made));
    NEEDS("plan", wl_dft_forward(NULL, complex_numbers, complex_numbers));
    NEEDS("signal", wl_dft_inverse(plan, complex_numbers, NULL));
    NEEDS("input", wl_min_max(NULL, WL_BY_VALUE, false, &extrema));
    NEEDS("result", wl_min_max(floats, WL_BY_VALUE, false, NULL));
    NEEDS("right", wl_compare(floats, NULL, 4, false, &comparison));
    NEEDS("mask", wl_equal_mask(floats, floats, 4, false, NULL));
    NEEDS("result", wl_describe(floats, 0, NULL));
    NEEDS("ids", wl_describe_groups(floats, NULL, 1, 0, &summary));
    NEEDS("results", wl_quantiles(floats, &point, 1, WL_LINEAR, NULL));
    NEEDS("keys", wl_sort(NULL, NULL, false));
    REQUIRE(wl_buffer_len(NULL) == 0 && wl_plan_spectrum_len(NULL) == 0 && *wl_device_name(NULL) == 0);
    wl_close(NULL);
    wl_buffer_free(NULL);
    wl_plan_free(NULL);
}

static void wrong_arguments(void) {
    wl_engine *engine;
    wl_buffer *buffer;
    wl_plan *made;
    double data[4] = {0};
    wl_comparison comparison;
    wl_summary summary;

    REFUSED(WL_NO_DEVICE, "abacus", wl_open("abacus", &engine));
    REFUSED(WL_WRONG_TYPE, "f64", wl_write(floats, WL_F64, data, 4));
    REFUSED(WL_WRONG_TYPE, "i32", wl_compare(integers, integers, 4, false, &comparison));
    REFUSED(WL_WRONG_TYPE, "Complex<f32>", wl_describe(complex_numbers, 0, &summary));
    REFUSED(WL_WRONG_TYPE, "i32", wl_describe_groups(floats, integers, 1, 0, &summary));
    REFUSED(WL_WRONG_TYPE, "f32", wl_dft_forward(plan, floats, complex_numbers));
    REFUSED(WL_WRONG_TYPE, "u8", wl_plan_dft(cpu, WL_U8, &len, 1, 1, WL_NORM_NONE, &made));
    REFUSED(WL_INVALID_ARGUMENT, "3 elements", wl_read(floats, WL_F32, data, 3));
    REFUSED(WL_INVALID_ARGUMENT, "99 is no wl_type", wl_buffer_new(cpu, 99, 1, &buffer));
    REFUSED(WL_INVALID_ARGUMENT, "no wl_complex_op", wl_complex(99, floats, NULL, NULL, floats));
    REFUSED(WL_INVALID_ARGUMENT, "must be NULL", wl_complex(WL_NEG, complex_numbers, floats, NULL, complex_numbers));
    REFUSED(WL_INVALID_ARGUMENT, "does not lie within", wl_buffer_slice(floats, 2, SIZE_MAX, &buffer));
    REFUSED(WL_INVALID_ARGUMENT, "too large", wl_buffer_new(cpu, WL_F64, SIZE_MAX, &buffer));
    REFUSED(WL_INVALID_ARGUMENT, "overlaps", wl_sort(floats, floats, false));
    REFUSED(WL_OUT_OF_MEMORY, "out of memory", wl_buffer_new(cpu, WL_U8, (size_t)1 << 60, &buffer));
    REFUSED(WL_INVALID_ARGUMENT, "aligned", wl_buffer_wrap(cpu, WL_F64, data, 4, 1, &buffer));
}

// The CPU backend sorts a column of the caller's own matrix where it lies.
static void views(void) {
    float matrix[6] = {5, 0, 3, 0, 4, 0};
    const size_t rows = 3;
    const ptrdiff_t stride = 2;
    wl_buffer *whole, *column;
    TRY(wl_buffer_wrap(cpu, WL_F32, matrix, 0, 6, &whole));
    REFUSED(WL_INVALID_ARGUMENT, "range", wl_buffer_strided(whole, 2, &rows, &stride, 1, &column));
    TRY(wl_buffer_strided(whole, 0, &rows, &stride, 1, &column));
    TRY(wl_sort(column, NULL, false));
    REQUIRE(matrix[0] == 3 && matrix[1] == 0 && matrix[2] == 4 && matrix[4] == 5);
    wl_buffer_free(column);
    wl_buffer_free(whole);
}

static wl_status reads(void *data) {
    return wl_read(floats, WL_F32, data, len);
}

static wl_status returns(void *status) {
    return *(wl_status *)status;
}

static void graphs(void) {
    float data[4];
    wl_status status = WL_OK;
    wl_graph *empty, *graph;
    TRY(wl_record(cpu, returns, &status, &empty));
    TRY(wl_graph_replay(empty));
    graph = empty;
    REFUSED(WL_INVALID_ARGUMENT, "cannot be recorded", wl_record(cpu, reads, data, &graph));
    REQUIRE(graph == NULL);
    status = 99;
    REQUIRE(wl_record(cpu, returns, &status, &graph) == 99 && graph == NULL);
    NEEDS("engine", wl_record(NULL, reads, data, &graph));
    NEEDS("work", wl_record(cpu, NULL, data, &graph));
    NEEDS("created", wl_record(cpu, reads, data, NULL));
    NEEDS("graph", wl_graph_replay(NULL));
    // No failure left the thread recording.
    TRY(reads(data));
    wl_graph_free(empty);
    wl_graph_free(NULL);
}

int main(void) {
    TRY(wl_open("cpu", &cpu));
    TRY(wl_buffer_new(cpu, WL_F32, len, &floats));
    TRY(wl_buffer_new(cpu, WL_I32, len, &integers));
    TRY(wl_buffer_new(cpu, WL_U8, len, &bytes));
    TRY(wl_buffer_new(cpu, WL_COMPLEX_F32, len, &complex_numbers));
    TRY(wl_plan_dft(cpu, WL_COMPLEX_F32, &len, 1, 1, WL_NORM_NONE, &plan));
    nulls();
    wrong_arguments();
    views();
    graphs();

    // Buffers and plans outlive their engine's handle, and still work after all those failures.
    wl_close(cpu);
    uint8_t mask[4];
    TRY(wl_dft_forward(plan, complex_numbers, complex_numbers));
    TRY(wl_convert(integers, floats));
    TRY(wl_equal_mask(floats, floats, 0, false, bytes));
    TRY(wl_read(bytes, WL_U8, mask, len));
    REQUIRE(memcmp(mask, "\1\1\1\1", len) == 0);
    wl_plan_free(plan);
    wl_buffer_free(floats);
    wl_buffer_free(integers);
    wl_buffer_free(complex_numbers);
    wl_buffer_free(bytes);
    return 0;
}

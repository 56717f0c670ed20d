// Wavelane's C API. Generated from the Rust source: do not edit.
//
// Each function that can fail returns a wl_status, and on failure leaves its outputs alone, except that
// a new handle is set to NULL. A NULL, a wrong type and a wrong length are errors. Any other pointer
// must be valid. Any thread may use any handle, and handles may be freed in any order.
//
// Later releases add functions and constants, but change none, and never add a field to a struct.


#ifndef WAVELANE_H
#define WAVELANE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef _MSC_VER
#define WL_ALIGNED(bytes) __declspec(align(bytes))
#else
#define WL_ALIGNED(bytes) __attribute__((aligned(bytes)))
#endif

// The index of something that is not there.
#define WL_NO_INDEX 18446744073709551615ull

// Elements of one type on a device: a whole allocation, or a part of one.
typedef struct wl_buffer wl_buffer;

// An open device and one stream on it. Work is queued in order, and only a call that returns data waits.
typedef struct wl_engine wl_engine;

// Recorded calls, which one call queues again. It keeps alive the buffers and plans that they use.
typedef struct wl_graph wl_graph;

// A transform, compiled and ready to run any number of times.
typedef struct wl_plan wl_plan;

// The outcome of a call. Later releases may add codes; any but WL_OK is a failure.
typedef int32_t wl_status;

// The type of a buffer's elements.
typedef uint32_t wl_type;

// An operation on complex numbers, by the formula of HIP's function of that name.
typedef uint32_t wl_complex_op;

// Which direction divides by N.
typedef uint32_t wl_normalization;

// Makes the calls to record, and returns WL_OK or a failure. It must not throw or longjmp.
typedef wl_status (*wl_work)(void *context);

// What elements are compared by.
typedef uint32_t wl_key;

// One element of any type, in the member for that type.
typedef union {
  int8_t as_i8;
  uint8_t as_u8;
  int16_t as_i16;
  uint16_t as_u16;
  int32_t as_i32;
  uint32_t as_u32;
  int64_t as_i64;
  uint64_t as_u64;
  float as_f32;
  double as_f64;
  float as_complex_f32[2];
  double as_complex_f64[2];
} wl_value;

// The first index wins a tie. With nothing to compare, the indices are WL_NO_INDEX.
typedef struct {
  uint64_t min_index;
  uint64_t max_index;
  wl_value min;
  wl_value max;
} wl_extrema;

// How two buffers differ. The greatest distance is over the pairs with no NaN.
typedef struct {
  uint64_t count;
  uint64_t mismatches;
  uint64_t first_mismatch;
  uint64_t max_ulps;
  uint64_t max_ulps_index;
  uint64_t nans;
} wl_comparison;

// The statistics of the values that are not NaN, with the same bits on every device.
typedef struct {
  uint64_t count;
  uint64_t missing;
  double min;
  double max;
  double sum;
  double mean;
  double variance;
  double deviation;
  double q1;
  double median;
  double q3;
} wl_summary;

// What a quantile between two values is, with NumPy's names.
typedef uint32_t wl_quantile_method;

// Laid out as hipFloatComplex and cuFloatComplex.
typedef struct WL_ALIGNED(8) {
  float x;
  float y;
} wl_complex_f32;

// Laid out as hipDoubleComplex and cuDoubleComplex.
typedef struct WL_ALIGNED(16) {
  double x;
  double y;
} wl_complex_f64;

// wl_complex_op, from here to WL_FROM_PARTS.
#define WL_ADD 0

#define WL_SUB 1

#define WL_MUL 2

#define WL_DIV 3

// Division with no overflow or underflow on the way.
#define WL_DIV_SCALED 4

// a * b + c.
#define WL_MUL_ADD 5

#define WL_NEG 6

#define WL_CONJ 7

// This and the next four give real numbers.
#define WL_RE 8

#define WL_IM 9

#define WL_ABS_SQR 10

#define WL_ABS 11

#define WL_ABS_SCALED 12

// a + b * i, of real a and b.
#define WL_FROM_PARTS 13

// wl_normalization, from here to WL_NORM_NONE. This one is the inverse, as in NumPy.
#define WL_NORM_BACKWARD 0

// Both, by its square root.
#define WL_NORM_ORTHO 1

#define WL_NORM_FORWARD 2

// Neither, as in cuFFT and FFTW.
#define WL_NORM_NONE 3

// wl_key: this and the next. By value, complex numbers compare by their real parts, then their imaginary ones.
#define WL_BY_VALUE 0

#define WL_BY_MAGNITUDE 1

// wl_quantile_method, from here to WL_MIDPOINT.
#define WL_LINEAR 0

#define WL_LOWER 1

#define WL_HIGHER 2

#define WL_NEAREST 3

#define WL_MIDPOINT 4

// wl_status, from here to WL_INTERNAL_ERROR.
#define WL_OK 0

// A NULL, a wrong length, an overlap, a size past a limit, or a buffer of another engine.
#define WL_INVALID_ARGUMENT 1

#define WL_WRONG_TYPE 2

#define WL_OUT_OF_MEMORY 3

#define WL_UNSUPPORTED 4

#define WL_NO_DEVICE 5

#define WL_DEVICE_FAILURE 6

// Free the device's handles and open it again.
#define WL_DEVICE_LOST 7

// A fault in Wavelane.
#define WL_INTERNAL_ERROR 8

// wl_type, from here to WL_BOOL.
#define WL_I8 0

#define WL_U8 1

#define WL_I16 2

#define WL_U16 3

#define WL_I32 4

#define WL_U32 5

#define WL_I64 6

#define WL_U64 7

#define WL_F32 8

#define WL_F64 9

#define WL_COMPLEX_F32 10

#define WL_COMPLEX_F64 11

#define WL_F16 12

#define WL_BF16 13

#define WL_COMPLEX_F16 14

// One byte. Zero is false, and any other value true.
#define WL_BOOL 15

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Makes a buffer of `len` zeros.
wl_status wl_buffer_new(const wl_engine *engine, wl_type element, size_t len, wl_buffer **created);

// Makes a buffer of the caller's `len` elements, `offset` bytes into a device pointer, a cl_mem or,
// on the CPU backend, the host's memory.
// They are neither copied nor freed, and must stay until the work queued on them is done.
// No call may write memory that it also takes through another wrapping.
wl_status wl_buffer_wrap(const wl_engine *engine,
                         wl_type element,
                         void *memory,
                         size_t offset,
                         size_t len,
                         wl_buffer **created);

// Makes a view of `len` elements from `start`, along the first axis, with no copy. It keeps the memory alive.
wl_status wl_buffer_slice(const wl_buffer *buffer,
                          size_t start,
                          size_t len,
                          wl_buffer **created);

// Makes a view with `axes` axes, of these lengths and strides, from the element at `first`. All count in elements.
// It keeps the memory alive. Every call takes such a view, as its elements in row-major order; those of one call
// that go element by element have one shape.
wl_status wl_buffer_strided(const wl_buffer *buffer,
                            size_t first,
                            const size_t *lengths,
                            const ptrdiff_t *strides,
                            size_t axes,
                            wl_buffer **created);

// NULL does nothing.
void wl_buffer_free(wl_buffer *buffer);

// The number of elements; 0 for NULL.
size_t wl_buffer_len(const wl_buffer *buffer);

// Where the buffer starts: a device pointer and 0, or a cl_mem and the bytes into it.
wl_status wl_buffer_native(const wl_buffer *buffer, void **memory, size_t *offset);

// Overwrites the buffer with `data`, which has its type and length and is finished with on return.
wl_status wl_write(const wl_buffer *to, wl_type element, const void *data, size_t len);

// Waits for the queued work and overwrites `data`, which has the buffer's type and length.
wl_status wl_read(const wl_buffer *from, wl_type element, void *data, size_t len);

// Copies between buffers of one length, converting to the output's type. Floats round to nearest.
// Integers round towards zero and saturate, and NaN becomes 0.
wl_status wl_convert(const wl_buffer *input, const wl_buffer *output);

// Queues the operation. Inputs that it does not take are NULL, and the output may be one of the others.
wl_status wl_complex(wl_complex_op op,
                     const wl_buffer *a,
                     const wl_buffer *b,
                     const wl_buffer *c,
                     const wl_buffer *output);

// Queues a * factor. The output may be `a`.
wl_status wl_complex_scale(const wl_buffer *a, double factor, const wl_buffer *output);

// Plans `batch` transforms over all `axes` axes of row-major arrays with these lengths.
//
// The signal is complex, or WL_F32 or WL_F64. A real one has N / 2 + 1 bins along its last axis.
wl_status wl_plan_dft(const wl_engine *engine,
                      wl_type signal,
                      const size_t *lengths,
                      size_t axes,
                      size_t batch,
                      wl_normalization normalization,
                      wl_plan **created);

// NULL does nothing.
void wl_plan_free(wl_plan *plan);

// The complex elements that the whole batch's spectrum has; 0 for NULL.
size_t wl_plan_spectrum_len(const wl_plan *plan);

// Queues the forward transform. With one handle for both it is in place, in a complex buffer.
wl_status wl_dft_forward(const wl_plan *plan, const wl_buffer *signal, const wl_buffer *spectrum);

// Queues the inverse transform, likewise.
wl_status wl_dft_inverse(const wl_plan *plan, const wl_buffer *spectrum, const wl_buffer *signal);

// Opens "auto", "cpu", "hip", "opencl", "hip:1" or "opencl:" and a part of a name.
wl_status wl_open(const char *selector, wl_engine **created);

// Works on the caller's hipStream_t, of an AMD card. It must outlive every handle made on it.
wl_status wl_adopt_hip(int32_t device, void *stream, wl_engine **created);

// Works on the caller's cudaStream_t or CUstream. A NULL context is this thread's current one.
// Both must outlive every handle made on them.
wl_status wl_adopt_cuda(void *context, void *stream, wl_engine **created);

// Works on the caller's in-order cl_command_queue, which it retains.
wl_status wl_adopt_opencl(void *queue, wl_engine **created);

// Frees the handle. The device stays open until its buffers and plans are freed too. NULL does nothing.
void wl_close(wl_engine *engine);

// The device's name, valid as long as the handle; empty for NULL.
const char *wl_device_name(const wl_engine *engine);

// The engine's stream or cl_command_queue, and on NVIDIA's HIP its CUcontext; elsewhere that is NULL.
wl_status wl_native_queue(const wl_engine *engine,
                          void **context,
                          void **queue);

// Waits for the queued work, and reports its failure if it had one.
wl_status wl_synchronize(const wl_engine *engine);

// Calls `work` once with `context`, and records what it queues from this thread on the engine's buffers and plans.
//
// None of that runs. A call that waits, or moves data to or from the host, fails there with WL_INVALID_ARGUMENT.
// If `work` returns a failure, so does this, with no graph, and wl_last_error stays as `work` left it.
wl_status wl_record(const wl_engine *engine,
                    wl_work work,
                    void *context,
                    wl_graph **created);

// Queues the recorded calls, which read and write their buffers as those are then.
wl_status wl_graph_replay(const wl_graph *graph);

// NULL does nothing.
void wl_graph_free(wl_graph *graph);

// Finds both extrema. NaN is skipped, or with `nan_wins` the first is both.
wl_status wl_min_max(const wl_buffer *input, wl_key key, bool nan_wins, wl_extrema *result);

// Compares real or complex floats, which are equal within `ulps` inclusive.
wl_status wl_compare(const wl_buffer *left,
                     const wl_buffer *right,
                     uint64_t ulps,
                     bool equal_nan,
                     wl_comparison *result);

// Queues the writing of 1 to `mask`, of WL_U8, for each equal pair, and 0 for each other.
wl_status wl_equal_mask(const wl_buffer *left,
                        const wl_buffer *right,
                        uint64_t ulps,
                        bool equal_nan,
                        const wl_buffer *mask);

// Summarises integers or floats. The variance divides by the count less `ddof`.
wl_status wl_describe(const wl_buffer *input, uint64_t ddof, wl_summary *result);

// Summarises each of `groups` groups into `results`. `ids`, of WL_U32, has each value's group, from 0.
wl_status wl_describe_groups(const wl_buffer *input,
                             const wl_buffer *ids,
                             size_t groups,
                             uint64_t ddof,
                             wl_summary *results);

// Writes `count` exact quantiles to `results`, each at a point from 0 to 1.
wl_status wl_quantiles(const wl_buffer *input,
                       const double *points,
                       size_t count,
                       wl_quantile_method method,
                       double *results);

// Queues a stable sort in place, with NaN last. `values` is NULL, or moves with the keys.
wl_status wl_sort(const wl_buffer *keys, const wl_buffer *values, bool descending);

// Why this thread's last failed call failed, in UTF-8; empty if none has. Valid until its next failure.
const char *wl_last_error(void);

// The library's version, as "0.1.0".
const char *wl_version(void);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WAVELANE_H */

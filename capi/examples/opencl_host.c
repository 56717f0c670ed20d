// An OpenCL program that has Wavelane sort its buffer, between two kernels of its own and with no wait.
//
//   cc opencl_host.c $(pkg-config --cflags --libs wavelane) -lOpenCL

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "require.h"

enum { LEN = 100003 };

static const char *source =
    "kernel void scramble(global uint *data) { data[get_global_id(0)] = get_global_id(0) * 7919u % get_global_size(0); }"
    "kernel void twice(global uint *data) { data[get_global_id(0)] *= 2; }";

static void run(cl_command_queue queue, cl_program program, const char *name, cl_mem memory) {
    const size_t threads = LEN;
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    REQUIRE(clSetKernelArg(kernel, 0, sizeof memory, &memory) == CL_SUCCESS);
    REQUIRE(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &threads, NULL, 0, NULL, NULL) == CL_SUCCESS);
    clReleaseKernel(kernel);
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    REQUIRE(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
    REQUIRE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    REQUIRE(clBuildProgram(program, 1, &device, "", NULL, NULL) == CL_SUCCESS);
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, LEN * sizeof(cl_uint), NULL, NULL);

    // The first element is 0 already, so the sort may leave it out.
    wl_engine *gpu;
    wl_buffer *keys, *too_long;
    TRY(wl_adopt_opencl(queue, &gpu));
    TRY(wl_buffer_wrap(gpu, WL_U32, memory, sizeof(cl_uint), LEN - 1, &keys));
    REQUIRE(wl_buffer_wrap(gpu, WL_U32, memory, sizeof(cl_uint), LEN, &too_long) == WL_INVALID_ARGUMENT);
    run(queue, program, "scramble", memory);
    TRY(wl_sort(keys, NULL, false));
    run(queue, program, "twice", memory);

    // The other way round: this program's kernel, on Wavelane's buffer.
    wl_buffer *theirs;
    void *handle;
    size_t offset;
    wl_summary summary;
    TRY(wl_buffer_new(gpu, WL_U32, LEN, &theirs));
    TRY(wl_buffer_native(theirs, &handle, &offset));
    run(queue, program, "scramble", (cl_mem)handle);
    TRY(wl_describe(theirs, 0, &summary));
    REQUIRE(offset == 0 && summary.median == LEN / 2);
    printf("Joined an OpenCL program on %s\n", wl_device_name(gpu));
    wl_buffer_free(theirs);
    wl_buffer_free(keys);
    wl_close(gpu);

    // The queue and the buffer are still this program's.
    static cl_uint sorted[LEN];
    REQUIRE(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof sorted, sorted, 0, NULL, NULL) == CL_SUCCESS);
    for (cl_uint index = 0; index < LEN; index++) {
        REQUIRE(sorted[index] == 2 * index);
    }
    clReleaseMemObject(memory);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}

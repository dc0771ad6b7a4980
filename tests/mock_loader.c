// Stands in for libOpenCL.so.1: it passes every call to the real loader, shows each device as a
// GPU, and adds the fault that a -D option names.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef intptr_t word;
typedef word (*entry)(word, word, word, word, word, word, word, word, word, word);

static entry real(const char *name) {
    static void *loader;
    if (!loader) loader = dlopen(REAL_LOADER, RTLD_NOW | RTLD_DEEPBIND);
    return (entry)dlsym(loader, name);
}

#define ENTRY(name) word name(word a, word b, word c, word d, word e, word f, word g, word h, word i, word j)
#define PASS_ON real(__func__)(a, b, c, d, e, f, g, h, i, j)
#define PLAIN(name) ENTRY(name) { return PASS_ON; }
#define OUT_OF_RESOURCES -5

PLAIN(clGetPlatformIDs) PLAIN(clGetPlatformInfo) PLAIN(clGetDeviceIDs) PLAIN(clCreateContext)
PLAIN(clGetContextInfo) PLAIN(clRetainContext) PLAIN(clReleaseContext) PLAIN(clCreateCommandQueue)
PLAIN(clGetCommandQueueInfo) PLAIN(clRetainCommandQueue) PLAIN(clReleaseCommandQueue)
PLAIN(clReleaseMemObject) PLAIN(clCreateProgramWithSource) PLAIN(clCreateProgramWithBinary)
PLAIN(clGetProgramInfo) PLAIN(clRetainProgram) PLAIN(clReleaseProgram) PLAIN(clCreateKernel)
PLAIN(clGetKernelInfo) PLAIN(clGetKernelWorkGroupInfo) PLAIN(clReleaseKernel) PLAIN(clSetKernelArg)
PLAIN(clEnqueueWriteBuffer) PLAIN(clEnqueueReadBuffer) PLAIN(clEnqueueCopyBuffer)
PLAIN(clEnqueueFillBuffer) PLAIN(clEnqueueMapBuffer) PLAIN(clEnqueueUnmapMemObject)
PLAIN(clEnqueueMarkerWithWaitList) PLAIN(clFlush) PLAIN(clFinish) PLAIN(clReleaseEvent)
PLAIN(clGetEventProfilingInfo)

ENTRY(clGetDeviceInfo) {
    int status = PASS_ON;
    if ((uint32_t)b == 0x1000 && d) *(uint64_t *)d = 4; // CL_DEVICE_TYPE: GPU
#ifdef DEVICE_NAME
    if ((uint32_t)b == 0x102b) { // CL_DEVICE_NAME
        if (d) strcpy((char *)d, DEVICE_NAME);
        if (e) *(size_t *)e = sizeof DEVICE_NAME;
        return 0;
    }
#endif
    return status;
}

ENTRY(clCreateBuffer) {
#ifdef MEMORY_LIMIT
    if (c > MEMORY_LIMIT) {
        *(int32_t *)e = -4; // CL_MEM_OBJECT_ALLOCATION_FAILURE
        return 0;
    }
#endif
    return PASS_ON;
}

#ifdef FAIL_BUILD
ENTRY(clBuildProgram) { return -11; }

ENTRY(clGetProgramBuildInfo) {
    static const char log[] = "mock build log";
    if (e) strcpy((char *)e, log);
    if (f) *(size_t *)f = sizeof log;
    return 0;
}
#else
PLAIN(clBuildProgram) PLAIN(clGetProgramBuildInfo)
#endif

ENTRY(clEnqueueNDRangeKernel) {
#ifdef FAIL_LAUNCH_AFTER
    static int launches;
    if (launches++ >= FAIL_LAUNCH_AFTER) return OUT_OF_RESOURCES;
#endif
#ifdef CRASH_ON_ITEMS
    if (*(size_t *)e == CRASH_ON_ITEMS) abort();
#endif
#ifdef HANG_ON_ITEMS
    while (*(size_t *)e == HANG_ON_ITEMS) pause();
#endif
#ifdef SKIP_ITEMS
    if (*(size_t *)e == SKIP_ITEMS) return 0;
#endif
    return PASS_ON;
}

ENTRY(clWaitForEvents) {
    int status = PASS_ON;
#ifdef FAIL_WAIT
    status = OUT_OF_RESOURCES;
#endif
    return status;
}

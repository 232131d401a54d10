// Asynchronous copies and fills. They touch no byte until their stream is waited for.
#include <string.h>

#include "call.h"
#include "counter.h"
#include "memory.h"
#include "stream.h"

typedef struct {
    Span target, source;
    size_t bytes;
} Copy;

typedef struct {
    Span target;
    size_t bytes;
    unsigned char value;
} Fill;

static CUresult run_copy(const void *arguments) {
    const Copy *copy = arguments;
    void *target, *source;
    TRY(span_resolve(copy->target, &target));
    TRY(span_resolve(copy->source, &source));
    memcpy(target, source, copy->bytes);
    return CUDA_SUCCESS;
}

static CUresult run_fill(const void *arguments) {
    const Fill *fill = arguments;
    void *target;
    TRY(span_resolve(fill->target, &target));
    memset(target, fill->value, fill->bytes);
    return CUDA_SUCCESS;
}

static CUresult enqueue_copy(ObjectKind target_kind, uint64_t target, ObjectKind source_kind, uint64_t source,
                             size_t bytes, Handle stream) {
    if (bytes == 0) {
        return stream_require(stream);
    }
    Copy copy = {.bytes = bytes};
    TRY(span_check(&copy.target, "the target", target_kind, target, bytes));
    TRY(span_check(&copy.source, "the source", source_kind, source, bytes));
    REQUIRE(target + bytes <= source || source + bytes <= target, CUDA_ERROR_INVALID_VALUE,
            "the source and the target overlap");
    return stream_enqueue(stream, run_copy, &copy, sizeof copy);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr target, const void *source, size_t bytes, Handle stream) {
    BEGIN_CONTEXT_CALL();
    TRY(enqueue_copy(DEVICE_MEMORY, target, PINNED_MEMORY, (uintptr_t)source, bytes, stream));
    counter_add(BYTES_TO_DEVICE, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoHAsync_v2(void *target, CUdeviceptr source, size_t bytes, Handle stream) {
    BEGIN_CONTEXT_CALL();
    TRY(enqueue_copy(PINNED_MEMORY, (uintptr_t)target, DEVICE_MEMORY, source, bytes, stream));
    counter_add(BYTES_TO_HOST, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr target, CUdeviceptr source, size_t bytes, Handle stream) {
    BEGIN_CONTEXT_CALL();
    return enqueue_copy(DEVICE_MEMORY, target, DEVICE_MEMORY, source, bytes, stream);
}

CUresult cuMemsetD8Async(CUdeviceptr target, unsigned char value, size_t bytes, Handle stream) {
    BEGIN_CONTEXT_CALL();
    if (bytes == 0) {
        return stream_require(stream);
    }
    Fill fill = {.bytes = bytes, .value = value};
    TRY(span_check(&fill.target, "the target", DEVICE_MEMORY, target, bytes));
    return stream_enqueue(stream, run_fill, &fill, sizeof fill);
}

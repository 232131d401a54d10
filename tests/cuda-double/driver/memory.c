#include "memory.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "call.h"
#include "counter.h"
#include "device.h"

typedef struct {
    Object object;
    size_t bytes;
    unsigned char *data;
} Allocation;

// Poisoned bytes before and after device memory, where a kernel's overrun lands and is noticed.
enum { MARGIN = 4096 };

// NaN as a double and as two floats. It is a signalling NaN, so that even `x += 1` changes its bits.
static const uint64_t POISON = 0x7FF4DEAD7FA0DEAD;

static size_t whole_words(size_t bytes) {
    return (bytes + sizeof POISON - 1) / sizeof POISON;
}

static void poison(uint64_t *words, size_t bytes) {
    for (size_t i = 0; i < whole_words(bytes); i++) {
        words[i] = POISON;
    }
}

static bool margin_is_intact(const unsigned char *margin) {
    const unsigned char *pattern = (const unsigned char *)&POISON;
    for (const unsigned char *byte = margin; byte < margin + MARGIN; byte++) {
        if (*byte != pattern[(uintptr_t)byte % sizeof POISON]) {
            return false;
        }
    }
    return true;
}

static void release_device_memory(Object *object) {
    Allocation *allocation = (Allocation *)object;
    counter_add(LIVE_BYTES, -(long long)allocation->bytes);
    free(allocation->data - MARGIN);
}

static void release_pinned_memory(Object *object) {
    Allocation *allocation = (Allocation *)object;
    munmap(allocation->data, allocation->bytes);
}

static size_t free_bytes(void) {
    return bytes_per_device - counter_value(LIVE_BYTES);
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
    BEGIN_CONTEXT_CALL();
    *available = free_bytes();
    *total = bytes_per_device;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
    BEGIN_CONTEXT_CALL();
    REQUIRE(bytes > 0, CUDA_ERROR_INVALID_VALUE, "cannot allocate 0 bytes");
    void *block = bytes <= free_bytes() ? calloc(whole_words(bytes + 2 * MARGIN), sizeof POISON) : NULL;
    if (!block) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    poison(block, bytes + 2 * MARGIN);
    *address = address_reserve(bytes);
    Allocation *allocation = object_create(DEVICE_MEMORY, sizeof *allocation, *address, release_device_memory);
    allocation->bytes = bytes;
    allocation->data = (unsigned char *)block + MARGIN;
    counter_add(LIVE_BYTES, bytes);
    return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
    BEGIN_CONTEXT_CALL();
    TRY(object_require(DEVICE_MEMORY, address));
    object_destroy(object_at(DEVICE_MEMORY, address));
    return CUDA_SUCCESS;
}

CUresult cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags) {
    BEGIN_CONTEXT_CALL();
    REQUIRE(bytes > 0, CUDA_ERROR_INVALID_VALUE, "cannot allocate 0 bytes");
    REQUIRE(flags < 8, CUDA_ERROR_INVALID_VALUE, "unknown flags %#x", flags);
    void *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    poison(data, bytes);
    Allocation *allocation = object_create(PINNED_MEMORY, sizeof *allocation, (uintptr_t)data, release_pinned_memory);
    allocation->bytes = bytes;
    allocation->data = *pointer = data;
    return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void *pointer) {
    BEGIN_CONTEXT_CALL();
    TRY(object_require(PINNED_MEMORY, (uintptr_t)pointer));
    Object *buffer = object_at(PINNED_MEMORY, (uintptr_t)pointer);
    current_call.device = buffer->device; // which counted it
    object_destroy(buffer);
    return CUDA_SUCCESS;
}

CUresult span_check(Span *span, const char *role, ObjectKind kind, uint64_t address, size_t bytes) {
    const Allocation *allocation = object_at_or_below(kind, address);
    size_t offset = allocation ? address - allocation->object.address : 0;
    REQUIRE(allocation && offset <= allocation->bytes, CUDA_ERROR_INVALID_VALUE, "%s (%#lx) is in no live %s", role,
            address, object_kind_name(kind));
    REQUIRE(bytes <= allocation->bytes - offset, CUDA_ERROR_INVALID_VALUE,
            "%s needs %zu bytes from offset %zu of a %s of %zu", role, bytes, offset, object_kind_name(kind),
            allocation->bytes);
    TRY(object_require(kind, allocation->object.address));
    *span = (Span){kind, address, allocation->object.serial};
    return CUDA_SUCCESS;
}

CUresult span_resolve(Span span, void **bytes) {
    *bytes = NULL;
    if (span.address) {
        const Allocation *allocation = object_at_or_below(span.kind, span.address);
        REQUIRE(allocation && allocation->object.serial == span.serial, CUDA_ERROR_ILLEGAL_ADDRESS,
                "the %s at %#lx was freed before this work ran", object_kind_name(span.kind), span.address);
        *bytes = allocation->data + (span.address - allocation->object.address);
    }
    return CUDA_SUCCESS;
}

CUresult span_check_margins(Span span) {
    const Allocation *allocation = object_at_or_below(DEVICE_MEMORY, span.address);
    REQUIRE(margin_is_intact(allocation->data - MARGIN) && margin_is_intact(allocation->data + allocation->bytes),
            CUDA_ERROR_ILLEGAL_ADDRESS, "the kernel wrote outside the %zu bytes at %#lx", allocation->bytes,
            allocation->object.address);
    return CUDA_SUCCESS;
}

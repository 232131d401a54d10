// The register of all that a context owns. Callers hold addresses and never pointers to records, so a stale or foreign
// handle is reported and not followed.
#pragma once

#include "cuda_types.h"

typedef enum { DEVICE_MEMORY, PINNED_MEMORY, STREAM, EVENT, MODULE, BLAS_HANDLE } ObjectKind;

// The first member of each kind's record.
typedef struct Object {
    ObjectKind kind;
    uint64_t address;                 // the handle, or the first byte of memory
    void (*release)(struct Object *); // frees what the record points to; may be null
    uint64_t serial;                  // tells apart pinned buffers that had the same address
    int device;
} Object;

// A range that is never given out again and that the host cannot map, so touching it faults.
uint64_t address_reserve(size_t bytes);
bool address_is_reserved(uint64_t address);

// Registers a zeroed record on the device of the current call.
void *object_create(ObjectKind kind, size_t record_bytes, uint64_t address, void (*release)(Object *));
void object_destroy(Object *object);

// Returns how many there were.
int objects_destroy_on_device(void);

// Each gives null if there is no such object.
void *object_at(ObjectKind kind, uint64_t address);
void *object_at_or_below(ObjectKind kind, uint64_t address);
void *object_after(ObjectKind kind, uint64_t address);

// A violation unless the object is live and may be used on the device of the current call.
CUresult object_require(ObjectKind kind, uint64_t address);

const char *object_kind_name(ObjectKind kind);

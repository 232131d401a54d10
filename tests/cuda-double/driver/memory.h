// Device allocations and pinned buffers, and the checked way from an address to the bytes behind it.
#pragma once

#include "object.h"

// A range that lay inside one allocation when work was enqueued. A zeroed span stands for a null pointer.
typedef struct {
    ObjectKind kind;
    uint64_t address;
    uint64_t serial;
} Span;

// For the call that enqueues. `role` names the operand in a report.
CUresult span_check(Span *span, const char *role, ObjectKind kind, uint64_t address, size_t bytes);

// For the work when it runs: where the bytes are, unless they have been freed since.
CUresult span_resolve(Span span, void **bytes);

// A violation if the bytes on either side of the span's allocation have been written.
CUresult span_check_margins(Span span);

// Streams are queues that run only as far as a wait forces them to. That is the least that CUDA promises, so an
// ordering that the caller forgot to ask for does not happen by luck.
#pragma once

#include "cuda_types.h"

// The point in a stream after its first `length` pieces of work. A zeroed position has always been reached.
typedef struct {
    Handle stream;
    uint64_t length;
} Position;

typedef CUresult (*WorkFunction)(const void *arguments);

CUresult stream_require(Handle stream);

// Keeps a copy of the arguments. An error from `run` sticks to the device.
CUresult stream_enqueue(Handle stream, WorkFunction run, const void *arguments, size_t bytes);

// Holds back the stream's later work until `awaited` is reached.
CUresult stream_enqueue_wait(Handle stream, Position awaited);

CUresult stream_run_to(Position position);

// Both need a live stream.
Position stream_end(Handle stream);
double stream_busy_milliseconds(Handle stream);

double monotonic_milliseconds(void);

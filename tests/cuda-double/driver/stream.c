#include "stream.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "call.h"
#include "counter.h"
#include "device.h"
#include "object.h"

typedef struct Work {
    struct Work *next;
    Call origin;
    Position awaited;
    WorkFunction run; // null for a bare wait
    max_align_t arguments[];
} Work;

typedef struct {
    Object object;
    Work *first, *last;
    uint64_t enqueued, finished;
    double busy_milliseconds;
} Stream;

double monotonic_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static Work *append(Stream *stream, size_t argument_bytes) {
    Work *work = checked_calloc(sizeof *work + argument_bytes);
    work->origin = current_call;
    *(stream->first ? &stream->last->next : &stream->first) = work;
    stream->last = work;
    stream->enqueued++;
    return work;
}

static void drop_first(Stream *stream) {
    Work *work = stream->first;
    stream->first = work->next;
    stream->finished++;
    free(work);
}

static void drop_all(Object *object) {
    Stream *stream = (Stream *)object;
    while (stream->first) {
        drop_first(stream);
    }
}

static CUresult run_first(Stream *stream) {
    const Work *work = stream->first;
    // A wait can only name earlier work, so the recursion never comes back to this piece.
    TRY(stream_run_to(work->awaited));
    CUresult *error = &devices[stream->object.device].sticky_error;
    if (work->run) {
        Call waiter = current_call;
        current_call = work->origin;
        double start = monotonic_milliseconds();
        *error = work->run(work->arguments);
        stream->busy_milliseconds += monotonic_milliseconds() - start;
        current_call = waiter;
    }
    drop_first(stream);
    return *error;
}

CUresult stream_run_to(Position position) {
    // A stream that is gone finished its work when it was destroyed.
    Stream *stream = object_at(STREAM, position.stream);
    while (stream && stream->finished < position.length) {
        TRY(run_first(stream));
    }
    return CUDA_SUCCESS;
}

CUresult stream_require(Handle stream) {
    REQUIRE(stream, CUDA_ERROR_INVALID_HANDLE, "the default stream is refused, because it orders work implicitly");
    return object_require(STREAM, stream);
}

CUresult stream_enqueue(Handle stream, WorkFunction run, const void *arguments, size_t bytes) {
    TRY(stream_require(stream));
    Work *work = append(object_at(STREAM, stream), bytes);
    work->run = run;
    memcpy(work->arguments, arguments, bytes);
    return CUDA_SUCCESS;
}

CUresult stream_enqueue_wait(Handle stream, Position awaited) {
    TRY(stream_require(stream));
    append(object_at(STREAM, stream), 0)->awaited = awaited;
    return CUDA_SUCCESS;
}

Position stream_end(Handle handle) {
    const Stream *stream = object_at(STREAM, handle);
    return (Position){handle, stream->enqueued};
}

double stream_busy_milliseconds(Handle handle) {
    const Stream *stream = object_at(STREAM, handle);
    return stream->busy_milliseconds;
}

CUresult cuStreamCreate(Handle *stream, unsigned flags) {
    BEGIN_CONTEXT_CALL();
    REQUIRE(flags < 2, CUDA_ERROR_INVALID_VALUE, "unknown flags %#x", flags);
    *stream = address_reserve(0);
    object_create(STREAM, sizeof(Stream), *stream, drop_all);
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(Handle stream) {
    BEGIN_CONTEXT_CALL();
    TRY(stream_require(stream));
    TRY(stream_run_to(stream_end(stream)));
    object_destroy(object_at(STREAM, stream));
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(Handle stream) {
    BEGIN_CONTEXT_CALL();
    TRY(stream_require(stream));
    counter_add(BLOCKING_WAITS, 1);
    return stream_run_to(stream_end(stream));
}

CUresult cuCtxSynchronize(void) {
    BEGIN_CONTEXT_CALL();
    counter_add(BLOCKING_WAITS, 1);
    for (Object *stream = object_after(STREAM, 0); stream; stream = object_after(STREAM, stream->address)) {
        if (stream->device == current_call.device) {
            TRY(stream_run_to(stream_end(stream->address)));
        }
    }
    return CUDA_SUCCESS;
}

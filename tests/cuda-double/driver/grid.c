// A fiber runs a block's threads in a plain loop. When one stops at a barrier it keeps that fiber, and a new one takes
// over the loop. So a kernel with no barrier costs one fiber per block, and each thread runs as far ahead of the next
// as the barriers allow, which is what exposes a missing one.
#include "grid.h"

#include "call.h"
#include "device.h"
#include "fiber.h"

// The double's lock lets one block run at a time.
static const Kernel *running_kernel;
static Block block;
static int barrier_line;   // where this round's first thread stopped; 0 if none has
static int divergent_line; // where another stopped, if elsewhere

static void run_threads(void) {
    running_kernel->run_threads(&block);
}

static void barrier(int line) {
    if (barrier_line == 0) {
        barrier_line = line;
    } else if (barrier_line != line) {
        divergent_line = line;
    }
    fiber_yield();
}

static CUresult run_block(void) {
    barrier_line = divergent_line = 0;
    int fibers = 0;
    while (block.next_thread < block.end_of_threads) {
        fiber_start(fibers++, run_threads);
    }
    while (barrier_line != 0) {
        REQUIRE(divergent_line == 0, CUDA_ERROR_LAUNCH_FAILED,
                "threads of one block wait at different __syncthreads, on lines %d and %d", barrier_line,
                divergent_line);
        barrier_line = 0;
        for (int fiber = 0; fiber < fibers; fiber++) {
            fiber_resume(fiber);
        }
    }
    return CUDA_SUCCESS;
}

static uint64_t volume(uint3 size) {
    return (uint64_t)size.x * size.y * size.z;
}

static uint3 coordinates(uint64_t index, uint3 size) {
    return (uint3){index % size.x, index / size.x % size.y, index / size.x / size.y};
}

CUresult grid_run(const Kernel *kernel, uint3 grid_size, uint3 block_size, const KernelArgument *arguments) {
    static uint3 threads[MAX_BLOCK_THREADS];
    for (uint64_t i = 0; i < volume(block_size); i++) {
        threads[i] = coordinates(i, block_size);
    }
    running_kernel = kernel;
    for (uint64_t i = 0; i < volume(grid_size); i++) {
        block = (Block){
            .grid_size = grid_size,
            .size = block_size,
            .index = coordinates(i, grid_size),
            .next_thread = threads,
            .end_of_threads = threads + volume(block_size),
            .arguments = arguments,
            .barrier = barrier,
        };
        TRY(run_block());
    }
    return CUDA_SUCCESS;
}

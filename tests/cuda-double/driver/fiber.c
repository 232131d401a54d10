#include "fiber.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "device.h"

enum { STACK_BYTES = 256 * 1024, GUARD_BYTES = 4096, CACHE_LINE_BYTES = 64, SAVED_REGISTERS = 6 };

typedef struct {
    char *stack;
    void *stack_pointer;
    void (*body)(void); // null once it has returned
} Fiber;

static Fiber fibers[MAX_BLOCK_THREADS];
static Fiber *running;
static void *scheduler_stack_pointer;

// swapcontext would make a system call for every thread at every barrier. Like JCuda's natives, this is for x86-64.
void switch_stack(void **save, void *load) __attribute__((visibility("hidden")));
__asm__(".pushsection .text\n"
        "switch_stack:\n"
        "    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "    mov %rsp, (%rdi)\n"
        "    mov %rsi, %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        ".popsection");

static char *map_stack(void) {
    char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, GUARD_BYTES, PROT_NONE) != 0) {
        perror("CUDA double");
        abort();
    }
    return stack;
}

static void run_body(void) {
    running->body();
    running->body = NULL;
    fiber_yield();
}

void fiber_start(int index, void (*body)(void)) {
    Fiber *fiber = &fibers[index];
    if (!fiber->stack) {
        fiber->stack = map_stack();
    }
    // Staggered, or the tops of all stacks would compete for the same cache sets.
    void **top = (void **)(fiber->stack + STACK_BYTES - index * CACHE_LINE_BYTES);
    // The frame that switch_stack pops, laid out so that run_body finds the stack aligned as after a call.
    top[-2] = run_body;
    fiber->stack_pointer = top - 2 - SAVED_REGISTERS;
    fiber->body = body;
    fiber_resume(index);
}

void fiber_resume(int index) {
    running = &fibers[index];
    if (running->body) {
        switch_stack(&scheduler_stack_pointer, running->stack_pointer);
    }
}

void fiber_yield(void) {
    switch_stack(&running->stack_pointer, scheduler_stack_pointer);
}

// Coroutines, numbered from 0 to MAX_BLOCK_THREADS - 1. Starting or resuming one returns when it yields or ends.
#pragma once

// Abandons whatever that fiber was doing.
void fiber_start(int fiber, void (*body)(void));

// Does nothing if the fiber has ended.
void fiber_resume(int fiber);

void fiber_yield(void);

#include "call.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "context.h"
#include "counter.h"
#include "device.h"
#include "fault.h"

Call current_call;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

int call_begin(const char *function) {
    pthread_mutex_lock(&lock);
    sscanf(function, "%39[^_]", current_call.function);
    current_call.device = NO_DEVICE;
    return 0;
}

void call_end(int *scope) {
    (void)scope;
    pthread_mutex_unlock(&lock);
}

CUresult call_admit_in_context(void) {
    TRY(context_enter());
    return call_admit_on_device(current_call.device);
}

CUresult call_admit_on_device(int device) {
    TRY(device_enter(device));
    TRY(devices[device].sticky_error);
    return fault_inject();
}

CUresult violation(CUresult error, const char *format, ...) {
    char reason[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    fprintf(stderr, "CUDA double: %s: %s\n", current_call.function, reason);
    counter_add(VIOLATIONS, 1);
    return error;
}

void *checked_calloc(size_t bytes) {
    void *memory = calloc(1, bytes);
    if (!memory) {
        perror("CUDA double");
        abort();
    }
    return memory;
}

#include "fault.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "call.h"
#include "device.h"

typedef struct Fault {
    struct Fault *next;
    Call target;
    long long calls_to_pass; // negative once the fault has fired
    bool sticky;
} Fault;

static Fault *faults;

void cudaDoubleFail(const char *function, int device, int after_calls, int sticky) {
    BEGIN_CALL();
    Fault *fault = checked_calloc(sizeof *fault);
    *fault = (Fault){.next = faults, .target.device = device, .calls_to_pass = after_calls, .sticky = sticky};
    snprintf(fault->target.function, sizeof fault->target.function, "%s", function);
    faults = fault;
}

static bool aims_at_current_call(const Fault *fault) {
    int device = current_call.device;
    return strcmp(fault->target.function, current_call.function) == 0
        && (device == NO_DEVICE || fault->target.device == ALL_DEVICES || fault->target.device == device);
}

static CUresult fire(const Fault *fault) {
    if (fault->sticky && current_call.device != NO_DEVICE) {
        return devices[current_call.device].sticky_error = CUDA_ERROR_LAUNCH_FAILED;
    }
    return strstr(current_call.function, "Alloc") ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_UNKNOWN;
}

CUresult fault_inject(void) {
    CUresult result = CUDA_SUCCESS;
    for (Fault *fault = faults; fault; fault = fault->next) {
        if (aims_at_current_call(fault) && fault->calls_to_pass-- == 0) {
            result = fire(fault);
        }
    }
    return result;
}

void faults_clear(void) {
    while (faults) {
        Fault *next = faults->next;
        free(faults);
        faults = next;
    }
}

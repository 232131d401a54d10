// Failures that a test orders through cudaDoubleFail.
#pragma once

#include "cuda_types.h"

// The error that the current call is due to return, if any.
CUresult fault_inject(void);

void faults_clear(void);

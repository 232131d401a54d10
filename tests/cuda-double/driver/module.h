// Modules: the host libraries that the NVRTC double compiles.
#pragma once

#include "cuda_types.h"
#include "kernel_abi.h"

// A violation unless the function's module is loaded in the current context.
CUresult module_find_kernel(Handle function, const Kernel **kernel);

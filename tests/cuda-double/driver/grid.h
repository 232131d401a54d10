// Runs the blocks of a launch on the calling thread, one after another.
#pragma once

#include "cuda_types.h"
#include "kernel_abi.h"

CUresult grid_run(const Kernel *kernel, uint3 grid_size, uint3 block_size, const KernelArgument *arguments);

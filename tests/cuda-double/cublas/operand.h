// The checks on a matrix argument of a BLAS call.
#pragma once

#include "arithmetic.h"
#include "driver/memory.h"

enum { OP_N, OP_T, OP_C };

// A column-major matrix as the caller gave it. The rows and columns are those after the operation.
typedef struct {
    const char *name;
    CUdeviceptr address;
    int leading_dimension;
    int operation;
    int rows, columns;
} Operand;

// Checks the shape and, if the routine touches the operand, its bounds. The view's data are left for the run to set.
CUresult operand_check(Operand operand, size_t element_bytes, bool touched, Matrix *view, Span *span);

// A violation if the two share an element. Blocks of one matrix may interleave.
CUresult operand_require_apart(Operand input, Operand output, size_t element_bytes);

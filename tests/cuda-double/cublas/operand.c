#include "operand.h"

#include "driver/call.h"

static Matrix as_stored(Operand operand) {
    bool plain = operand.operation == OP_N;
    return (Matrix){
        .row_step = 1,
        .column_step = operand.leading_dimension,
        .rows = plain ? operand.rows : operand.columns,
        .columns = plain ? operand.columns : operand.rows,
    };
}

CUresult operand_check(Operand operand, size_t element_bytes, bool touched, Matrix *view, Span *span) {
    REQUIRE(operand.operation >= OP_N && operand.operation <= OP_C, CUDA_ERROR_INVALID_VALUE,
            "unknown operation %d on %s", operand.operation, operand.name);
    Matrix stored = as_stored(operand);
    REQUIRE(stored.rows >= 0 && stored.columns >= 0, CUDA_ERROR_INVALID_VALUE, "%s cannot be %ld x %ld", operand.name,
            stored.rows, stored.columns);
    REQUIRE(stored.column_step >= stored.rows && stored.column_step >= 1, CUDA_ERROR_INVALID_VALUE,
            "%s has %ld rows but a leading dimension of %ld", operand.name, stored.rows, stored.column_step);
    *view = operand.operation == OP_N ? stored : transposed(stored);
    if (!touched || stored.rows == 0 || stored.columns == 0) {
        return CUDA_SUCCESS;
    }
    size_t elements = (stored.columns - 1) * stored.column_step + stored.rows;
    size_t bytes = elements > SIZE_MAX / element_bytes ? SIZE_MAX : elements * element_bytes;
    TRY(span_check(span, operand.name, DEVICE_MEMORY, operand.address, bytes));
    REQUIRE(operand.address % element_bytes == 0, CUDA_ERROR_MISALIGNED_ADDRESS, "%s (%#lx) is misaligned",
            operand.name, operand.address);
    return CUDA_SUCCESS;
}

CUresult operand_require_apart(Operand input, Operand output, size_t element_bytes) {
    Matrix in = as_stored(input), out = as_stored(output);
    long distance = (long)(output.address - input.address) / (long)element_bytes;
    for (long column = 0; column < out.columns; column++) {
        long start = distance + column * out.column_step;
        // Of the input's columns, only the first that ends after `start` can begin before this one ends.
        long nearest = start < in.rows ? 0 : (start - in.rows) / in.column_step + 1;
        REQUIRE(nearest >= in.columns || nearest * in.column_step >= start + out.rows, CUDA_ERROR_INVALID_VALUE,
                "%s overlaps %s", output.name, input.name);
    }
    return CUDA_SUCCESS;
}

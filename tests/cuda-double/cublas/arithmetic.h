// The arithmetic behind the cuBLAS double. Every transpose, side and triangle is a view, so each routine has one case.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Element (i, j) is data[origin + i * row_step + j * column_step].
typedef struct {
    void *data;
    long origin, row_step, column_step;
    long rows, columns;
} Matrix;

// A zero scalar means that the matrix that it multiplies is not read.
typedef struct {
    double alpha, beta;
    Matrix a, b, c;
    bool unit_diagonal;
} Problem;

typedef void (*Routine)(const Problem *);

typedef struct {
    size_t element_bytes;
    Routine multiply;       // C = alpha A B + beta C
    Routine multiply_lower; // the same, touching only the lower triangle of C
    Routine solve_lower;    // C = inverse(lower triangle of A) beta C
    Routine add;            // C = alpha A + beta B
} Arithmetic;

extern const Arithmetic float_arithmetic, double_arithmetic;

static inline Matrix transposed(Matrix m) {
    return (Matrix){m.data, m.origin, m.column_step, m.row_step, m.columns, m.rows};
}

static inline Matrix submatrix(Matrix m, long row, long column, long rows, long columns) {
    long origin = m.origin + row * m.row_step + column * m.column_step;
    return (Matrix){m.data, origin, m.row_step, m.column_step, rows, columns};
}

static inline Matrix upside_down(Matrix m) {
    return (Matrix){m.data, m.origin + (m.rows - 1) * m.row_step, -m.row_step, m.column_step, m.rows, m.columns};
}

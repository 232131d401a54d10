// Compiled once per precision: REAL is the element type and ARITHMETIC the name of its table.
#include "arithmetic.h"

typedef REAL Vector __attribute__((vector_size(32)));

enum {
    LANES = sizeof(Vector) / sizeof(REAL),
    // A patch of C stays in twelve vector registers, and a panel of A in the second-level cache.
    PATCH_ROWS = 2 * LANES,
    PATCH_COLUMNS = 6,
    PANEL_ROWS = 128,
    PANEL_COLUMNS = 1020,
    PANEL_DEPTH = 256,
    SUBSTITUTION_ROWS = 8,
};

static REAL *at(Matrix m, long row, long column) {
    return (REAL *)m.data + (m.origin + row * m.row_step + column * m.column_step);
}

static long smaller(long a, long b) {
    return a < b ? a : b;
}

static REAL times(REAL factor, Matrix m, long row, long column) {
    return factor == 0 ? 0 : factor * *at(m, row, column);
}

static void scale(REAL factor, Matrix c, bool lower_only) {
    for (long j = 0; factor != 1 && j < c.columns; j++) {
        for (long i = lower_only ? j : 0; i < c.rows; i++) {
            *at(c, i, j) = times(factor, c, i, j);
        }
    }
}

// Lays the matrix out in strips of `height` rows, column by column, padded with zeros.
static inline void pack(Matrix m, long height, REAL *packed) {
    for (long strip = 0; strip < m.rows; strip += height) {
        for (long j = 0; j < m.columns; j++) {
            for (long i = strip; i < strip + height; i++) {
                *packed++ = i < m.rows ? *at(m, i, j) : 0;
            }
        }
    }
}

// Adds the product of two packed strips to C, on the elements with i - j >= first_diagonal.
static void update_patch(REAL alpha, const Vector *a, const REAL *b, long depth, Matrix c, long first_diagonal) {
    Vector sums[PATCH_COLUMNS][2] = {0};
    for (long k = 0; k < depth; k++) {
#pragma GCC unroll 6
        for (int j = 0; j < PATCH_COLUMNS; j++) {
            sums[j][0] += a[2 * k] * b[k * PATCH_COLUMNS + j];
            sums[j][1] += a[2 * k + 1] * b[k * PATCH_COLUMNS + j];
        }
    }
    // Indexing `sums` by a variable would force it out of the registers in the loop above.
    union {
        Vector vectors[2];
        REAL elements[PATCH_ROWS];
    } columns[PATCH_COLUMNS];
#pragma GCC unroll 6
    for (int j = 0; j < PATCH_COLUMNS; j++) {
        columns[j].vectors[0] = sums[j][0];
        columns[j].vectors[1] = sums[j][1];
    }
    for (long j = 0; j < c.columns; j++) {
        for (long i = j + first_diagonal > 0 ? j + first_diagonal : 0; i < c.rows; i++) {
            *at(c, i, j) += alpha * columns[j].elements[i];
        }
    }
}

static void update_panel(REAL alpha, const Vector *a, const REAL *b, long depth, Matrix c, long first_diagonal) {
    for (long j = 0; j < c.columns; j += PATCH_COLUMNS) {
        for (long i = 0; i < c.rows; i += PATCH_ROWS) {
            Matrix patch = submatrix(c, i, j, smaller(PATCH_ROWS, c.rows - i), smaller(PATCH_COLUMNS, c.columns - j));
            if (i + PATCH_ROWS - j > first_diagonal) {
                update_patch(alpha, a + i / LANES * depth, b + j * depth, depth, patch, first_diagonal - i + j);
            }
        }
    }
}

// C += alpha A B
static void accumulate(REAL alpha, Matrix a, Matrix b, Matrix c, bool lower_only) {
    // The double's lock lets one routine run at a time.
    static Vector packed_a[PANEL_ROWS / LANES * PANEL_DEPTH];
    static REAL packed_b[PANEL_COLUMNS * PANEL_DEPTH];
    long first_diagonal = lower_only ? 0 : -c.columns;
    for (long j = 0; alpha != 0 && j < c.columns; j += PANEL_COLUMNS) {
        long columns = smaller(PANEL_COLUMNS, c.columns - j);
        for (long k = 0; k < a.columns; k += PANEL_DEPTH) {
            long depth = smaller(PANEL_DEPTH, a.columns - k);
            pack(transposed(submatrix(b, k, j, depth, columns)), PATCH_COLUMNS, packed_b);
            for (long i = 0; i < c.rows; i += PANEL_ROWS) {
                long rows = smaller(PANEL_ROWS, c.rows - i);
                pack(submatrix(a, i, k, rows, depth), PATCH_ROWS, (REAL *)packed_a);
                update_panel(alpha, packed_a, packed_b, depth, submatrix(c, i, j, rows, columns),
                             first_diagonal - i + j);
            }
        }
    }
}

static void substitute(Matrix l, Matrix x, bool unit_diagonal) {
    for (long j = 0; j < x.columns; j++) {
        for (long i = 0; i < x.rows; i++) {
            REAL rest = *at(x, i, j);
            for (long k = 0; k < i; k++) {
                rest -= *at(l, i, k) * *at(x, k, j);
            }
            *at(x, i, j) = unit_diagonal ? rest : rest / *at(l, i, i);
        }
    }
}

// Halving turns nearly all of the work into products.
static void solve_by_halves(Matrix l, Matrix x, bool unit_diagonal) {
    if (x.rows <= SUBSTITUTION_ROWS) {
        substitute(l, x, unit_diagonal);
        return;
    }
    long top = x.rows / 2, bottom = x.rows - top;
    Matrix x_top = submatrix(x, 0, 0, top, x.columns), x_bottom = submatrix(x, top, 0, bottom, x.columns);
    solve_by_halves(submatrix(l, 0, 0, top, top), x_top, unit_diagonal);
    accumulate(-1, submatrix(l, top, 0, bottom, top), x_top, x_bottom, false);
    solve_by_halves(submatrix(l, top, top, bottom, bottom), x_bottom, unit_diagonal);
}

static void multiply(const Problem *p) {
    scale(p->beta, p->c, false);
    accumulate(p->alpha, p->a, p->b, p->c, false);
}

static void multiply_lower(const Problem *p) {
    scale(p->beta, p->c, true);
    accumulate(p->alpha, p->a, p->b, p->c, true);
}

static void solve_lower(const Problem *p) {
    scale(p->beta, p->c, false);
    if (p->beta != 0) {
        solve_by_halves(p->a, p->c, p->unit_diagonal);
    }
}

static void add(const Problem *p) {
    for (long j = 0; j < p->c.columns; j++) {
        for (long i = 0; i < p->c.rows; i++) {
            *at(p->c, i, j) = times(p->alpha, p->a, i, j) + times(p->beta, p->b, i, j);
        }
    }
}

const Arithmetic ARITHMETIC = {sizeof(REAL), multiply, multiply_lower, solve_lower, add};

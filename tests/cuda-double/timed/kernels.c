#include "kernels.h"

#include <math.h>
#include <string.h>

#include "driver/counter.h"

typedef struct {
    double bytes, flops;
    size_t element_bytes; // of the arithmetic
} Load;

enum { FLOPS_PER_INTERACTION = 20, FLOPS_PER_FUNCTION = 40, BODY_BYTES = 56, SECTOR_BYTES = 32 };

// These name arguments by position. A VIEW is four of them: address, whether FP64, and two steps.
#define INT(i) ((double)(int)launch->arguments[i].bits)
#define BITS(i) (launch->arguments[i].bits)
#define POINTEE(i) ((size_t)launch->kernel->parameters[i].pointee_alignment)
#define VIEW_ELEMENT(i) (INT((i) + 1) ? sizeof(double) : sizeof(float))

static Content diagonal_if(bool on_diagonal, size_t element_bytes, size_t leading_dimension) {
    return on_diagonal ? (Content){DIAGONAL, element_bytes, leading_dimension, 0} : NO_CONTENT;
}

static Load potrf_panel(const Pricing *launch) {
    return (Load){INT(1) * (INT(1) + 1) * POINTEE(0), pow(INT(1), 3) / 3, POINTEE(0)};
}

static Load fill_upper(const Pricing *launch) {
    span_set_content(launch->spans[0], diagonal_if(true, POINTEE(0), INT(3)));
    return (Load){INT(1) * INT(1) * POINTEE(0) * (INT(2) ? 1 : 0.5), 0, POINTEE(0)};
}

static Load apply_rule(const Pricing *launch) {
    double entries = INT(8) * INT(9);
    if (INT(9) == 1 && INT(2) > INT(8)) {
        span_set_content(launch->spans[0], diagonal_if(true, VIEW_ELEMENT(0), INT(2) - 1));
    }
    return (Load){entries * (2 * VIEW_ELEMENT(0) + VIEW_ELEMENT(4)), 3 * entries, sizeof(double)};
}

static Load clear_below(const Pricing *launch) {
    return (Load){INT(4) * INT(5) * VIEW_ELEMENT(0) / 2, 0, sizeof(float)};
}

// The partners are unknown, so all count as lying in the far view. Each far entry costs a sector of memory.
static Load move_rows(const Pricing *launch) {
    double near = INT(12) * INT(13), far = INT(15) * INT(13);
    return (Load){near * VIEW_ELEMENT(0) + fmin(near * SECTOR_BYTES, far * VIEW_ELEMENT(4)), 0, sizeof(float)};
}

// At the price of a norm, which makes two passes.
static Load fold(const Pricing *launch) {
    double entries = INT(4) * INT(5);
    return (Load){2 * entries * VIEW_ELEMENT(0), 4 * entries, sizeof(double)};
}

static Load draw(const Pricing *launch) {
    double entries = INT(4) * INT(5);
    span_set_content(launch->spans[0], NO_CONTENT);
    return (Load){entries * VIEW_ELEMENT(0), entries * (2 + (INT(9) ? 3 * FLOPS_PER_FUNCTION : 0)), sizeof(double)};
}

static Load covariance(const Pricing *launch) {
    double entries = INT(4) * INT(5);
    span_set_content(launch->spans[0], diagonal_if(BITS(6) == BITS(7), VIEW_ELEMENT(0), INT(3)));
    return (Load){entries * VIEW_ELEMENT(0), entries * INT(10) * (4 * INT(8) + 2 * FLOPS_PER_FUNCTION), sizeof(double)};
}

static Load pick_largest(const Pricing *launch) {
    double entries = INT(4) * INT(5);
    return (Load){entries * VIEW_ELEMENT(0) + 24 * INT(4) * INT(9), entries, sizeof(double)};
}

static Load merge_largest(const Pricing *launch) {
    return (Load){3 * 24 * INT(2) * INT(3), INT(2) * INT(3) * INT(3), sizeof(double)};
}

static Load pairs(const Pricing *launch) {
    double directions = BITS(5) ? 2 : 1;
    return (Load){7 * POINTEE(5) * (INT(1) + INT(3)), FLOPS_PER_INTERACTION * directions * INT(1) * INT(3), POINTEE(5)};
}

static Load add_slices(const Pricing *launch) {
    return (Load){POINTEE(0) * INT(2) * (INT(3) + 1), INT(2) * INT(3), POINTEE(0)};
}

static Load kick(const Pricing *launch) {
    span_set_content(launch->spans[0], (Content){.kind = NOISE});
    return (Load){INT(2) * (2 * BODY_BYTES / 3 + POINTEE(1)), 2 * INT(2), sizeof(double)};
}

static Load drift(const Pricing *launch) {
    span_set_content(launch->spans[0], (Content){.kind = NOISE});
    span_set_content(launch->spans[1], (Content){.kind = NOISE});
    return (Load){INT(2) * (2 * BODY_BYTES + 32), 12 * INT(2), sizeof(double)};
}

// The trees are unknown, so each body takes a Plummer sphere's interactions at the tolerance, which is 0 in FP64.
static Load walk(const Pricing *launch) {
    double tolerance, bodies = (double)launch->blocks * launch->threads_per_block;
    memcpy(&tolerance, &BITS(4), sizeof tolerance);
    double interactions = 1500 * pow(1e-2 / fmax(tolerance, 1e-6), 0.4);
    return (Load){launch->blocks * interactions * 64, bodies * interactions * FLOPS_PER_INTERACTION,
                  tolerance > 0 ? sizeof(float) : sizeof(double)};
}

// As if each system had three bodies, and used all its force evaluations.
static Load orbit_systems(const Pricing *launch) {
    return (Load){INT(3) * 3 * 2 * BODY_BYTES, INT(3) * INT(4) * 27 * FLOPS_PER_INTERACTION, sizeof(double)};
}

static Load mobility(const Pricing *launch) {
    double box, cutoff, beads = INT(1) * INT(3);
    memcpy(&box, &BITS(7), sizeof box);
    memcpy(&cutoff, &BITS(9), sizeof cutoff);
    double images = box > 0 ? fmax(1, 4.2 * pow(cutoff / box, 3)) * 3 * FLOPS_PER_FUNCTION : FLOPS_PER_FUNCTION;
    double waves = box > 0 ? 6 * FLOPS_PER_FUNCTION + 15 * M_PI / 6 * pow(INT(10) + 1, 3) : 0;
    span_set_content(launch->spans[5], diagonal_if(BITS(0) == BITS(2), POINTEE(5), 3 * INT(1)));
    return (Load){9 * beads * POINTEE(5), beads * (images + waves), sizeof(double)};
}

// These two are the kit's, with which it measures this model's constants.
static Load move(const Pricing *launch) {
    return (Load){2.0 * sizeof(double) * BITS(2), 0, sizeof(double)};
}

static Load spin(const Pricing *launch) {
    return (Load){0, 8.0 * BITS(1) * launch->blocks * launch->threads_per_block, sizeof(float)};
}

// Each thread moves one element of each array, and evaluates one function in the widest of their precisions.
static Load unknown(const Pricing *launch) {
    double threads = (double)launch->blocks * launch->threads_per_block;
    Load load = {.flops = threads * FLOPS_PER_FUNCTION};
    for (unsigned i = 0; i < launch->kernel->parameter_count; i++) {
        load.bytes += threads * POINTEE(i);
        load.element_bytes = POINTEE(i) >= sizeof(double) ? sizeof(double) : load.element_bytes;
    }
    counter_add(UNPRICED_LAUNCHES, 1);
    return load;
}

static const struct {
    const char *name;
    unsigned least_parameters;
    Load (*load)(const Pricing *);
} KERNELS[] = {
    {"potrf_panel", 5, potrf_panel},
    {"fill_upper", 4, fill_upper},
    {"apply_rule", 13, apply_rule},
    {"clear_below", 7, clear_below},
    {"move_rows", 17, move_rows},
    {"fold_columns", 8, fold},
    {"fold_all", 8, fold},
    {"draw", 10, draw},
    {"covariance", 12, covariance},
    {"pick_largest", 11, pick_largest},
    {"merge_largest", 4, merge_largest},
    {"attract", 7, pairs},
    {"bind", 7, pairs},
    {"add_slices", 4, add_slices},
    {"kick", 4, kick},
    {"drift", 7, drift},
    {"walk", 5, walk},
    {"orbit_systems", 16, orbit_systems},
    {"mobility", 12, mobility},
    {"move", 3, move},
    {"spin", 2, spin},
};

static Load load_of(const Pricing *launch) {
    for (size_t i = 0; i < sizeof KERNELS / sizeof *KERNELS; i++) {
        if (strcmp(KERNELS[i].name, launch->kernel->name) == 0
            && launch->kernel->parameter_count >= KERNELS[i].least_parameters) {
            return KERNELS[i].load(launch);
        }
    }
    return unknown(launch);
}

Cost price_launch(const Pricing *launch) {
    Load load = load_of(launch);
    return kernel_cost(launch->blocks, load.bytes, load.flops, load.element_bytes);
}

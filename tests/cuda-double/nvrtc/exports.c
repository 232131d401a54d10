// Finds the kernels' names. The C++ compiler works out their parameters.
#include <ctype.h>
#include <string.h>

#include "program.h"

// What the prelude turns __global__ into.
static const char KERNEL_MARK[] = "__attribute__((visibility(\"default\")))";

static bool is_name_character(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

void write_kernel_exports(const char *preprocessed, FILE *out) {
    for (const char *mark = strstr(preprocessed, KERNEL_MARK); mark; mark = strstr(mark + 1, KERNEL_MARK)) {
        const char *declaration = mark + strlen(KERNEL_MARK);
        const char *end = strchr(declaration, '(');
        // The definition follows a forward declaration, and one export is enough.
        if (!end || end[strcspn(end, "{;")] != '{') {
            continue;
        }
        while (isspace((unsigned char)end[-1])) {
            end--;
        }
        const char *name = end;
        while (is_name_character(name[-1])) {
            name--;
        }
        fprintf(out, "CUDA_DOUBLE_EXPORT(%.*s)\n", (int)(end - name), name);
    }
}

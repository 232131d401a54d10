// NVRTC's options. An unknown one is refused, so that a misspelling does not wait for a real card to be noticed.
#include <string.h>

#include "program.h"

enum { DEFAULT_ARCHITECTURE = 52 };

// Beginnings, after the dashes, of options that make no difference on the host.
static const char *const IGNORED[] = {
    "std=c++",        "fmad=",
    "ftz=",           "prec-div=",
    "prec-sqrt=",     "use_fast_math",
    "restrict",       "maxrregcount=",
    "lineinfo",       "generate-line-info",
    "default-device", "device-as-default-execution-space",
    "dopt=",          "extra-device-vectorization",
};

// What follows the prefix, or null if the text does not start with it.
static const char *after(const char *prefix, const char *text) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool parse_option(Options *options, const char *word) {
    const char *macro = after("-D", word) ?: after("--define-macro=", word);
    if (macro && options->macro_count < MAX_MACROS) {
        options->macros[options->macro_count++] = macro;
        return true;
    }
    const char *target = after("--gpu-architecture=", word) ?: after("-arch=", word);
    if (target) {
        options->wants_cubin = sscanf(target, "sm_%d", &options->architecture) == 1;
        return options->wants_cubin || sscanf(target, "compute_%d", &options->architecture) == 1;
    }
    const char *name = after("--", word) ?: after("-", word);
    for (size_t i = 0; name && i < sizeof IGNORED / sizeof *IGNORED; i++) {
        if (after(IGNORED[i], name)) {
            return true;
        }
    }
    return false;
}

nvrtcResult options_parse(Options *options, int count, const char *const *words, FILE *log) {
    *options = (Options){.architecture = DEFAULT_ARCHITECTURE};
    for (int i = 0; i < count; i++) {
        if (!parse_option(options, words[i])) {
            fprintf(log, "the NVRTC double does not accept the option %s\n", words[i]);
            return NVRTC_ERROR_INVALID_OPTION;
        }
    }
    return NVRTC_SUCCESS;
}

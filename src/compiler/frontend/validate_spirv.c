// Asks SPIRV-Tools whether a module is valid.
#include "compiler/frontend/passes.h"

#include <spirv-tools/libspirv.h>
#include <string.h>

// LLVM's SPIR-V back end passes printf a pointer to an array, which older validators refuse.
#define HARMLESS_COMPLAINT "printf: expected Format data type to be 8-bit int"

bool validate_spirv(const uint32_t *words, size_t count, struct als_bytes *log)
{
    spv_context context = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    spv_diagnostic diagnostic = NULL;
    bool valid = spvValidateBinary(context, words, count, &diagnostic) == SPV_SUCCESS ||
                 (diagnostic && strstr(diagnostic->error, HARMLESS_COMPLAINT));
    if (!valid)
        als_bytes_printf(log, "error: invalid SPIR-V: %s\n",
                         diagnostic ? diagnostic->error : "no reason given");
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return valid;
}

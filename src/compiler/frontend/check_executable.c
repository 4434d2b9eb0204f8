// Finds, at build time, all that would stop a back end later: undefined functions and variables, recursion,
// calls that do not match their function, and inline assembly. Runs after remove_unreachable, so dead code
// may have them.
#include "alsike/compiler/ptx_abi.h"
#include "compiler/builtins/library.h"
#include "compiler/frontend/passes.h"
#include "compiler/ir/map.h"
#include "compiler/ir/walk.h"
#include "compiler/portable/passes.h"

#include <stdlib.h>

// From the C++ run-time library, which LLVM brings.
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

struct checker {
    const struct als_target *target;
    struct als_bytes *log;
    bool failed;
    struct map entered;
    struct map finished;
};

static void print_name(struct als_bytes *log, LLVMValueRef symbol)
{
    const char *name = name_of(symbol);
    char *readable = strncmp(name, "_Z", 2) == 0 ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    als_bytes_printf(log, "'%s'", readable ? readable : name);
    free(readable);
}

// `instruction` and `symbol` may be NULL.
static void report(struct checker *checker, LLVMValueRef instruction, const char *problem,
                   LLVMValueRef symbol)
{
    struct als_bytes *log = checker->log;
    unsigned line = instruction ? LLVMGetDebugLocLine(instruction) : 0;
    if (line) {
        unsigned length;
        const char *file = LLVMGetDebugLocFilename(instruction, &length);
        als_bytes_printf(log, "%.*s:%u:%u: ", (int)length, file, line, LLVMGetDebugLocColumn(instruction));
    }
    als_bytes_printf(log, "error: %s", problem);
    if (symbol) {
        als_bytes_printf(log, " ");
        print_name(log, symbol);
    }
    if (instruction) {
        als_bytes_printf(log, " in ");
        print_name(log, function_of(instruction));
    }
    als_bytes_printf(log, "\n");
    checker->failed = true;
}

// Some instruction that uses the value, perhaps through constants; or NULL.
static LLVMValueRef find_user(LLVMValueRef value)
{
    LLVMValueRef found = NULL;
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user))
            found = user;
        else if (!found && !LLVMIsAGlobalValue(user))
            found = find_user(user);
    }
    return found;
}

static bool is_provided(LLVMValueRef function)
{
    const char *name = name_of(function);
    return LLVMGetIntrinsicID(function) || strcmp(name, "printf") == 0 ||
           strcmp(name, SAMPLER_INITIALIZER) == 0 || is_address_space_query(name) || is_builtin(name);
}

static void check_assembly(struct checker *checker, LLVMValueRef call)
{
    size_t length;
    const char *text = LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length);
    if (strspn(text, " \t\r\n") < length && strcmp(checker->target->family, ALS_PTX_FAMILY) != 0)
        report(checker, call, "this device cannot run the inline assembly", NULL);
}

static void check_calls(struct checker *checker, LLVMValueRef function)
{
    map_add(&checker->entered, function);
    FOR_EACH_INSTRUCTION (instruction, function) {
        LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
        if (opcode == LLVMCallBr || opcode == LLVMIndirectBr || opcode == LLVMInvoke)
            report(checker, instruction, "OpenCL does not allow the computed jump", NULL);
        if (opcode != LLVMCall)
            continue;
        LLVMValueRef callee = callee_of(instruction);
        if (LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
            check_assembly(checker, instruction);
        else if (!callee)
            report(checker, instruction, "OpenCL does not allow the call through a pointer", NULL);
        else if (LLVMGetCalledFunctionType(instruction) != LLVMGlobalGetValueType(callee))
            report(checker, instruction, "conflicting types for the function", callee);
        else if (!map_get(&checker->entered, callee))
            check_calls(checker, callee);
        else if (!map_get(&checker->finished, callee))
            report(checker, instruction, "OpenCL does not allow recursion: call to", callee);
    }
    map_add(&checker->finished, function);
}

bool check_executable(LLVMModuleRef module, const struct als_target *target, struct als_bytes *log)
{
    struct checker checker = {.target = target, .log = log};
    size_t assembly_length;
    LLVMGetModuleInlineAsm(module, &assembly_length);
    if (assembly_length)
        report(&checker, NULL, "assembly is not allowed outside functions", NULL);
    FOR_EACH_GLOBAL (variable, module) {
        if (LLVMIsDeclaration(variable))
            report(&checker, find_user(variable), "use of the undefined variable", variable);
    }
    FOR_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function) && !is_provided(function))
            report(&checker, find_user(function), "call to the undefined function", function);
        if (!map_get(&checker.entered, function))
            check_calls(&checker, function);
    }
    map_free(&checker.entered);
    map_free(&checker.finished);
    return !checker.failed;
}

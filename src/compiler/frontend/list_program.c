// Offers a whole program, before it is fitted to Alsike's drivers, as LLVM IR and as SPIR-V for any platform.
// LLVM's SPIR-V back end knows the built-ins by their names, so the module needs little more than a new
// triple.
#include "compiler/builtins/library.h"
#include "compiler/frontend/passes.h"
#include "compiler/ir/list_module.h"
#include "compiler/ir/pipeline.h"
#include "compiler/portable/attributes.h"
#include "compiler/portable/passes.h"
#include "util/spirv_words.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>

// The back end can mistake a format for one outside constant memory, and then gives up without this.
#define NEEDLESS_EXTENSION "SPV_EXT_relaxed_printf_string_address_space"
// Each appears in a module only if the program needs it.
#define EXTENSIONS                                                                                           \
    "-spirv-ext=+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float16_add,"                        \
    "+SPV_EXT_shader_atomic_float_min_max,+SPV_KHR_bit_instructions,+SPV_KHR_integer_dot_product,"           \
    "+SPV_KHR_subgroup_rotate,+" NEEDLESS_EXTENSION

// The front end lets kernels call kernels, and SPIR-V lets nothing call an entry point.
static void inline_called_kernels(LLVMModuleRef module)
{
    LLVMAttributeRef always =
        LLVMCreateEnumAttribute(LLVMGetModuleContext(module), attribute_kind("alwaysinline"), 0);
    FOR_EACH_FUNCTION (function, module) {
        FOR_EACH_USE (use, function) {
            if (is_kernel(function) && callee_of(LLVMGetUser(use)) == function)
                LLVMAddCallSiteAttribute(LLVMGetUser(use), LLVMAttributeFunctionIndex, always);
        }
    }
    run_passes(module, "always-inline", NULL);
}

// SPIR-V has no other place for the names of a kernel's arguments.
static void name_parameters(LLVMValueRef kernel)
{
    static const char kind[] = "kernel_arg_name";
    LLVMContextRef context = LLVMGetValueContext(kernel);
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(kernel, &count);
    for (unsigned i = 0; i < count; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) !=
            LLVMGetMDKindIDInContext(context, kind, strlen(kind)))
            continue;
        LLVMValueRef names = LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, i));
        for (unsigned j = 0; j < LLVMCountParams(kernel) && j < LLVMGetMDNodeNumOperands(names); j++) {
            unsigned length = 0;
            const char *name = LLVMGetMDString(LLVMGetOperand(names, j), &length);
            LLVMSetValueName2(LLVMGetParam(kernel, j), name, length);
        }
    }
    LLVMDisposeValueMetadataEntries(entries);
}

// Most platforms take 1.2. Shuffles, ballots and their like came with 1.3.
static const char *choose_triple(LLVMModuleRef module)
{
    FOR_EACH_FUNCTION (function, module) {
        if (LLVMIsDeclaration(function) && strstr(name_of(function), "sub_group_"))
            return "spirv64v1.3-unknown-unknown";
    }
    return "spirv64v1.2-unknown-unknown";
}

static LLVMTargetMachineRef open_machine(const char *triple)
{
    LLVMInitializeSPIRVTargetInfo();
    LLVMInitializeSPIRVTarget();
    LLVMInitializeSPIRVTargetMC();
    LLVMInitializeSPIRVAsmPrinter();
    LLVMParseCommandLineOptions(2, (const char *const[]){"alsike-compiler", EXTENSIONS}, NULL);
    return LLVMCreateTargetMachine(LLVMGetTargetFromName("spirv64"), triple, "", "", LLVMCodeGenLevelNone,
                                   LLVMRelocDefault, LLVMCodeModelDefault);
}

static const char *find_obstacle(LLVMModuleRef module)
{
    if (LLVMGetNamedGlobal(module, "llvm.global_ctors"))
        return "it has program-scope objects with constructors";
    if (LLVMGetNamedFunction(module, "__als_program_variables"))
        return "its program-scope variables are already laid out for Alsike; start from its source";
    return NULL;
}

// A built-in that the back end does not know becomes an import, which no platform would supply.
static bool has_all_built_ins(const uint32_t *words, size_t count, struct als_bytes *log)
{
    for (size_t at = SPIRV_HEADER_WORDS; at < count; at += words[at] >> 16) {
        const char *name = (const char *)&words[at + 3];
        if ((words[at] & 0xffff) == SpvOpDecorate && words[at + 2] == SpvDecorationLinkageAttributes &&
            words[at + (words[at] >> 16) - 1] == SpvLinkageTypeImport &&
            (is_builtin(name) || is_address_space_query(name))) {
            als_bytes_printf(log, "error: LLVM cannot write the built-in function %s as SPIR-V\n", name);
            return false;
        }
    }
    return true;
}

static void remove_needless_extension(struct als_bytes *module)
{
    char *name = memmem(module->data, module->size, NEEDLESS_EXTENSION, sizeof NEEDLESS_EXTENSION);
    if (!name)
        return;
    uint32_t *instruction = (uint32_t *)name - 1;
    size_t length = (*instruction >> 16) * sizeof(*instruction);
    if ((*instruction & 0xffff) != SpvOpExtension)
        return;
    module->size -= length;
    memmove(instruction, (char *)instruction + length, module->data + module->size - (char *)instruction);
}

static void list_spirv(LLVMModuleRef module, struct als_bytes *log)
{
    const char *triple = choose_triple(module);
    LLVMTargetMachineRef machine = open_machine(triple);
    LLVMSetTarget(module, triple);
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine);
    LLVMSetModuleDataLayout(module, layout);
    LLVMDisposeTargetData(layout);
    LLVMStripModuleDebugInfo(module);
    inline_called_kernels(module);
    run_passes(module, "function(mem2reg)", NULL);
    FOR_EACH_FUNCTION (function, module) {
        if (is_kernel(function))
            name_parameters(function);
    }

    LLVMMemoryBufferRef code;
    char *message;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, &code)) {
        als_bytes_printf(log, "error: %s\n", message);
        LLVMDisposeMessage(message);
    } else {
        struct als_bytes words = mend_spirv((const uint32_t *)LLVMGetBufferStart(code),
                                            LLVMGetBufferSize(code) / sizeof(uint32_t));
        remove_needless_extension(&words);
        size_t count = words.size / sizeof(uint32_t);
        if (validate_spirv((const uint32_t *)words.data, count, log) &&
            has_all_built_ins((const uint32_t *)words.data, count, log))
            add_listing("spv", words.data, words.size);
        als_bytes_free(&words);
        LLVMDisposeMemoryBuffer(code);
    }
    LLVMDisposeTargetMachine(machine);
}

void list_program(LLVMModuleRef module, struct als_bytes *log)
{
    list_module(module, "portable");
    if (!wants_listing("spv"))
        return;
    if (find_obstacle(module)) {
        als_bytes_printf(log, "error: the program cannot be written as SPIR-V: %s\n", find_obstacle(module));
        return;
    }
    LLVMModuleRef copy = LLVMCloneModule(module);
    if (fill_spirv_gaps(copy, log))
        list_spirv(copy, log);
    LLVMDisposeModule(copy);
}

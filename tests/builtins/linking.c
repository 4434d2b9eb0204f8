// Links the whole library at once, which no kernel does, and looks at what is left undefined.
#include "compiler/builtins/library.h"
#include "compiler/builtins/pack_format.h"
#include "compiler/ir/pipeline.h"
#include "compiler/ir/walk.h"
#include "harness/cmocka_includes.h"

extern const struct pack_header builtin_pack[];

static bool starts_with(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

static bool would_call_libm(const char *name)
{
    static const char *const prefixes[] = {"llvm.fma.",  "llvm.floor.", "llvm.ceil.", "llvm.trunc.",
                                           "llvm.rint.", "llvm.round.", "llvm.exp.",  "llvm.log.",
                                           "llvm.sin.",  "llvm.pow."};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

static void needs_only_primitives_and_instructions(void **state)
{
    (void)state;
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("everything", context);
    LLVMTypeRef any_type = LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false);
    for (uint32_t i = 0; i < builtin_pack->symbol_count; i++)
        LLVMAddFunction(module, pack_bytes(builtin_pack, pack_symbols(builtin_pack)[i].name_offset),
                        any_type);

    struct als_bytes log = {0};
    if (!link_builtins(module, &(struct builtin_target){0}, &log) || !verify_module(module, "linking", &log))
        fail_msg("%s", als_bytes_text(&log));
    size_t defined = 0;
    FOR_EACH_FUNCTION (function, module) {
        const char *name = name_of(function);
        if (!LLVMIsDeclaration(function)) {
            assert_int_equal(LLVMGetLinkage(function), LLVMInternalLinkage);
            defined++;
        } else if (LLVMGetIntrinsicID(function)) {
            if (LLVMGetFirstUse(function) && would_call_libm(name))
                fail_msg("%s is still called", name);
        } else if (!starts_with(name, "__als_") || starts_with(name, "__als_has_")) {
            fail_msg("%s is undefined", name);
        }
    }
    assert_true(defined >= builtin_pack->symbol_count);
    LLVMContextDispose(context);
}

static void knows_its_names(void **state)
{
    (void)state;
    assert_true(is_builtin("_Z4acosf"));
    assert_true(is_builtin("_Z3expDv4_d"));
    assert_false(is_builtin("_Z3expi"));
    assert_false(is_builtin("exp"));
    assert_false(is_builtin(""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(needs_only_primitives_and_instructions),
        cmocka_unit_test(knows_its_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

// What the library reads of SPIR-V modules.
#include "state_tracker/spirv_module.h"

#include "harness/cmocka_includes.h"

#include <string.h>

#define OP(opcode, ...) (sizeof((uint32_t[]){__VA_ARGS__}) / 4 + 1) << 16 | (opcode), __VA_ARGS__

// clang-format off
static const uint32_t module[] = {
    0x07230203, 0x10000, 0, 20, 0,
    OP(71, 10, 1, 100),  // OpDecorate %10 SpecId 100
    OP(71, 11, 1, 101),
    OP(71, 12, 1, 0),
    OP(71, 10, 44, 102), // OpDecorate %10 Alignment 102
    OP(20, 1),           // %1 = OpTypeBool
    OP(21, 2, 16, 0),    // %2 = OpTypeInt 16 0
    OP(22, 3, 64),       // %3 = OpTypeFloat 64
    OP(49, 1, 10),       // %10 = OpSpecConstantFalse %1
    OP(50, 2, 11, 5),    // %11 = OpSpecConstant %2 5
    OP(50, 3, 12, 0, 0), // %12 = OpSpecConstant %3 0.0
};
// clang-format on

static void finds_the_sizes_of_constants(void **state)
{
    (void)state;
    assert_true(is_spirv_module(module, sizeof module));
    assert_int_equal(spirv_constant_size(module, sizeof module, 100), 1);
    assert_int_equal(spirv_constant_size(module, sizeof module, 101), 2);
    assert_int_equal(spirv_constant_size(module, sizeof module, 0), 8);
    assert_int_equal(spirv_constant_size(module, sizeof module, 102), 0);
}

static void refuses_what_is_not_a_whole_module(void **state)
{
    (void)state;
    for (size_t cut = 1; cut < 20; cut++)
        assert_false(is_spirv_module(module, sizeof module - cut));
    for (size_t size = 0; size <= 20; size++)
        assert_false(is_spirv_module(module, size));

    uint32_t damaged[sizeof module / sizeof module[0]];
    memcpy(damaged, module, sizeof module);
    damaged[5] &= 0xffff;
    assert_false(is_spirv_module(damaged, sizeof damaged));
    damaged[5] = module[5];
    damaged[0] = 0x03022307;
    assert_false(is_spirv_module(damaged, sizeof damaged));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_sizes_of_constants),
        cmocka_unit_test(refuses_what_is_not_a_whole_module),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

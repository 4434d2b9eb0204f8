// Makes the global stores of a kernel that has hundreds of them into calls.
//
//     store_global(value, address)  =>  call store_32(address.low, address.high, value, 0)
//
// llvmpipe stores each component with a masked scatter. LLVM expands a scatter into a branch for each lane,
// and then starts again from the top of the function, so a few thousand of them take minutes to compile.
// Arguments are 32 bits wide, since llvmpipe converts no other size to the type that the callee expects.
#include "pipe_drivers/mesa/module/outline_stores.h"

#include "nir.h"
#include "nir_builder.h"

enum {
    MAX_INLINE_STORES = 256,
    PARAMETER_COUNT = 4,
    SIZE_COUNT = 4, // 1, 2, 4 and 8 bytes
};

static nir_intrinsic_instr *as_global_store(nir_instr *instruction)
{
    if (instruction->type != nir_instr_type_intrinsic)
        return NULL;
    nir_intrinsic_instr *intrinsic = nir_instr_as_intrinsic(instruction);
    return intrinsic->intrinsic == nir_intrinsic_store_global ? intrinsic : NULL;
}

static unsigned count_scatters(nir_function_impl *kernel)
{
    unsigned count = 0;
    nir_foreach_block(block, kernel)
    {
        nir_foreach_instr(instruction, block)
        {
            const nir_intrinsic_instr *store = as_global_store(instruction);
            count += store ? util_bitcount(nir_intrinsic_write_mask(store)) : 0;
        }
    }
    return count;
}

static nir_def *join_parameters(nir_builder *builder, unsigned first)
{
    nir_def *low = nir_load_param(builder, first);
    return nir_pack_64_2x32_split(builder, low, nir_load_param(builder, first + 1));
}

static nir_function *define_store(nir_shader *nir, unsigned bits)
{
    nir_function *function = nir_function_create(nir, ralloc_asprintf(nir, "store_%u", bits));
    function->num_params = PARAMETER_COUNT;
    function->params = rzalloc_array(nir, nir_parameter, PARAMETER_COUNT);
    for (unsigned i = 0; i < PARAMETER_COUNT; i++)
        function->params[i] = (nir_parameter){.num_components = 1, .bit_size = 32};
    nir_builder builder = nir_builder_at(nir_before_impl(nir_function_impl_create(function)));
    nir_def *address = join_parameters(&builder, 0);
    nir_store_global(&builder, address, bits / 8, nir_u2uN(&builder, join_parameters(&builder, 2), bits), 1);
    return function;
}

static void call_store(nir_builder *builder, nir_function *function, nir_def *address, nir_def *value)
{
    nir_def *wide = nir_u2u64(builder, value);
    nir_call(builder, function, nir_unpack_64_2x32_split_x(builder, address),
             nir_unpack_64_2x32_split_y(builder, address), nir_unpack_64_2x32_split_x(builder, wide),
             nir_unpack_64_2x32_split_y(builder, wide));
}

static void outline_store(nir_intrinsic_instr *store, nir_function *functions[SIZE_COUNT])
{
    nir_builder builder = nir_builder_at(nir_before_instr(&store->instr));
    nir_def *value = store->src[0].ssa;
    unsigned bytes = value->bit_size / 8;
    nir_function **function = &functions[util_logbase2(bytes)];
    if (!*function)
        *function = define_store(builder.shader, value->bit_size);
    u_foreach_bit(component, nir_intrinsic_write_mask(store))
    {
        call_store(&builder, *function,
                   nir_iadd_imm(&builder, store->src[1].ssa, (uint64_t)component * bytes),
                   nir_channel(&builder, value, component));
    }
    nir_instr_remove(&store->instr);
}

bool outline_stores(nir_shader *nir)
{
    nir_function_impl *kernel = nir_shader_get_entrypoint(nir);
    if (count_scatters(kernel) <= MAX_INLINE_STORES) {
        nir_metadata_preserve(kernel, nir_metadata_all);
        return false;
    }
    nir_function *functions[SIZE_COUNT] = {0};
    nir_foreach_block(block, kernel)
    {
        nir_foreach_instr_safe(instruction, block)
        {
            nir_intrinsic_instr *store = as_global_store(instruction);
            if (store)
                outline_store(store, functions);
        }
    }
    nir_shader_preserve_all_metadata(nir);
    nir_metadata_preserve(kernel, nir_metadata_control_flow);
    return true;
}

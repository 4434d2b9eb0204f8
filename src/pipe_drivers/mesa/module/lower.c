// The compiler has already inlined, optimised and laid out memory (see spirv_abi.h). What is left is to make
// accesses explicit, to tidy up after the structurizer, and to remove the operations that a driver lacks.
// NIR_PASS validates the shader after each step that changed it.
#include "pipe_drivers/mesa/module/lower.h"

#include "nir.h"
#include "nir_builder.h"

// load_constant(offset)  =>  load_ubo(0, offset)
static bool read_launch_block(nir_builder *builder, nir_intrinsic_instr *load, void *unused)
{
    (void)unused;
    if (load->intrinsic != nir_intrinsic_load_constant)
        return false;
    builder->cursor = nir_before_instr(&load->instr);
    nir_def *word =
        nir_load_ubo(builder, load->def.num_components, load->def.bit_size, nir_imm_int(builder, 0),
                     load->src[0].ssa, .align_mul = 4, .range = UINT32_MAX);
    nir_def_replace(&load->def, word);
    return true;
}

// f2f32(half)  =>  unpack_half_2x16_split_x(u2u32(half))
static bool unpack_halves(nir_builder *builder, nir_alu_instr *alu, void *unused)
{
    (void)unused;
    if ((alu->op != nir_op_f2f32 && alu->op != nir_op_f2f64) || nir_src_bit_size(alu->src[0].src) != 16)
        return false;
    builder->cursor = nir_before_instr(&alu->instr);
    nir_def *bits = nir_u2u32(builder, nir_ssa_for_alu_src(builder, alu, 0));
    nir_def_replace(&alu->def,
                    nir_f2fN(builder, nir_unpack_half_2x16_split_x(builder, bits), alu->def.bit_size));
    return true;
}

// GPUs compute in 32 bits. Their drivers take narrower integers in conversions and accesses, but in little
// else, since graphics shaders have none.
static unsigned widen_narrow_integers(const nir_instr *instruction, void *unused)
{
    (void)unused;
    if (instruction->type != nir_instr_type_alu)
        return 0;
    const nir_alu_instr *alu = nir_instr_as_alu(instruction);
    const nir_op_info *info = &nir_op_infos[alu->op];
    bool makes_float = nir_alu_type_get_base_type(info->output_type) == nir_type_float;
    if (nir_op_is_vec_or_mov(alu->op) || (info->is_conversion && !makes_float))
        return 0;
    for (unsigned i = 0; i < info->num_inputs; i++) {
        unsigned bits = nir_src_bit_size(alu->src[i].src);
        if ((info->input_types[i] == nir_type_int || info->input_types[i] == nir_type_uint) &&
            (bits == 8 || bits == 16))
            return 32;
    }
    return 0;
}

static void tidy(nir_shader *nir)
{
    bool progress;
    do {
        progress = false;
        NIR_PASS(progress, nir, nir_copy_prop);
        NIR_PASS(progress, nir, nir_opt_remove_phis);
        NIR_PASS(progress, nir, nir_opt_dce);
        NIR_PASS(progress, nir, nir_opt_dead_cf);
        NIR_PASS(progress, nir, nir_opt_if, nir_opt_if_optimize_phi_true_false);
        NIR_PASS(progress, nir, nir_opt_cse);
        NIR_PASS(progress, nir, nir_opt_peephole_select, 8, false, true);
        NIR_PASS(progress, nir, nir_opt_algebraic);
        NIR_PASS(progress, nir, nir_opt_constant_folding);
    } while (progress);
}

static void lower_memory(nir_shader *nir)
{
    NIR_PASS(_, nir, nir_lower_vars_to_ssa);
    NIR_PASS(_, nir, nir_lower_system_values);
    NIR_PASS(_, nir, nir_lower_compute_system_values, &(nir_lower_compute_system_values_options){0});
    NIR_PASS(_, nir, nir_remove_dead_derefs);
    NIR_PASS(_, nir, nir_remove_dead_variables, nir_var_function_temp | nir_var_system_value, NULL);
    NIR_PASS(_, nir, nir_lower_explicit_io, nir_var_mem_global, nir_address_format_64bit_global);
    NIR_PASS(_, nir, nir_lower_explicit_io, nir_var_mem_shared | nir_var_function_temp | nir_var_mem_constant,
             OFFSET_FORMAT);
    NIR_PASS(_, nir, nir_shader_intrinsics_pass, read_launch_block, nir_metadata_control_flow, NULL);
}

// Each of these can make work for the others.
static bool lower_wide_arithmetic(nir_shader *nir)
{
    bool progress = false;
    NIR_PASS(progress, nir, nir_lower_alu_to_scalar, NULL, NULL);
    NIR_PASS(progress, nir, nir_lower_frexp);
    NIR_PASS(progress, nir, nir_lower_doubles, NULL, nir->options->lower_doubles_options);
    NIR_PASS(progress, nir, nir_lower_int64);
    return progress;
}

void lower_kernel(nir_shader *nir, bool has_halves)
{
    lower_memory(nir);
    NIR_PASS(_, nir, nir_lower_convert_alu_types, NULL);
    NIR_PASS(_, nir, nir_lower_alu_to_scalar, NULL, NULL);
    NIR_PASS(_, nir, nir_lower_pack);
    if (!has_halves) {
        NIR_PASS(_, nir, nir_shader_alu_pass, unpack_halves, nir_metadata_control_flow, NULL);
        NIR_PASS(_, nir, nir_lower_fp16_casts, nir_lower_fp16_all | nir_lower_fp16_split_fp64);
    }
    tidy(nir);
    NIR_PASS(_, nir, nir_opt_idiv_const, 32);
    while (lower_wide_arithmetic(nir))
        tidy(nir);
    NIR_PASS(_, nir, nir_lower_bit_size, widen_narrow_integers, NULL);
    nir_shader_gather_info(nir, nir_shader_get_entrypoint(nir));
}

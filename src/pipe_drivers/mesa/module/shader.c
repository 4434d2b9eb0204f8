#include "pipe_drivers/mesa/module/shader.h"

#include "alsike/compiler/spirv_abi.h"
#include "pipe_drivers/mesa/module/guard.h"
#include "pipe_drivers/mesa/module/lower.h"
#include "pipe_drivers/mesa/module/outline_stores.h"

#include "compiler/spirv/nir_spirv.h"
#include "gallivm/lp_bld_limits.h"
#include "nir.h"
#include "pipe/p_context.h"
#include "pipe/p_screen.h"
#include "pipe/p_state.h"
#include "util/u_debug.h"

// No driver checks these for itself.
static const uint32_t max_private_bytes[] = {
    [MESA_LLVMPIPE] = 256 << 10, // times up to 16 lanes, on the stack of a thread
    [MESA_RADEONSI] = 120 << 10, // times 64 lanes, within the 8 MiB that a wave can have
    [MESA_NOUVEAU] = 2048,       // what nvc0_screen_create sets aside
};

static bool fits_private_memory(const struct mesa_device *device, uint32_t bytes)
{
    if (bytes > max_private_bytes[device->driver])
        explain("it needs %u bytes of private memory, and the driver allows %u", bytes,
                max_private_bytes[device->driver]);
    return bytes <= max_private_bytes[device->driver];
}

static unsigned deepest_nesting(nir_shader *nir)
{
    unsigned deepest = 0;
    nir_foreach_block(block, nir_shader_get_entrypoint(nir))
    {
        unsigned loops = 0;
        unsigned branches = 0;
        for (const nir_cf_node *node = block->cf_node.parent; node; node = node->parent) {
            loops += node->type == nir_cf_node_loop;
            branches += node->type == nir_cf_node_if;
        }
        deepest = MAX3(deepest, loops, branches);
    }
    return deepest;
}

// llvmpipe makes its code only at a launch, and then ignores the masks that its stacks have no room for.
static bool fits_nesting(const struct mesa_device *device, nir_shader *nir)
{
    unsigned depth = device->driver == MESA_LLVMPIPE ? deepest_nesting(nir) : 0;
    if (depth >= LP_MAX_TGSI_NESTING)
        explain("its branches or loops nest %u deep, and the driver allows %d", depth,
                LP_MAX_TGSI_NESTING - 1);
    return depth < LP_MAX_TGSI_NESTING;
}

static nir_shader *read_spirv(const struct mesa_device *device, const struct mesa_source *source)
{
    uint32_t float_controls = FLOAT_CONTROLS_SIGNED_ZERO_PRESERVE | FLOAT_CONTROLS_INF_PRESERVE |
                              FLOAT_CONTROLS_NAN_PRESERVE | FLOAT_CONTROLS_DENORM_PRESERVE_FP16 |
                              FLOAT_CONTROLS_DENORM_PRESERVE_FP64;
    if (device->driver == MESA_LLVMPIPE)
        float_controls |= FLOAT_CONTROLS_DENORM_PRESERVE_FP32;
    const struct spirv_to_nir_options options = {
        .environment = NIR_SPIRV_OPENCL,
        .float_controls_execution_mode = float_controls,
        .global_addr_format = nir_address_format_64bit_global,
        .shared_addr_format = OFFSET_FORMAT,
        .temp_addr_format = OFFSET_FORMAT,
        .constant_addr_format = OFFSET_FORMAT,
        .skip_os_break_in_debug_build = true,
    };
    return spirv_to_nir(source->words, source->word_count, NULL, 0, MESA_SHADER_KERNEL, ALS_SPIRV_ENTRY_NAME,
                        &options, &device->nir_options);
}

static bool finalize(const struct mesa_device *device, nir_shader *nir)
{
    char *complaint = device->screen->finalize_nir ? device->screen->finalize_nir(device->screen, nir) : NULL;
    if (!complaint)
        return true;
    explain("%s", complaint);
    free(complaint);
    return false;
}

struct mesa_shader *translate_shader(struct mesa_device *device, const struct mesa_source *source,
                                     struct als_bytes *listing)
{
    nir_shader *nir = fits_private_memory(device, source->private_bytes) ? read_spirv(device, source) : NULL;
    if (!nir)
        return NULL;
    nir->info.name = ralloc_strdup(nir, source->name);
    nir->info.workgroup_size_variable = true;
    nir->info.first_ubo_is_default_ubo = true;
    nir->info.num_ubos = 1;
    nir->num_uniforms = DIV_ROUND_UP(source->block_bytes, 4); // radeonsi reads zeros beyond this
    // radeonsi gives local memory only to a shader that declares some.
    nir->info.shared_size = MAX2(source->local_bytes, 16);
    nir->scratch_size = source->private_bytes;
    lower_kernel(nir, device->driver != MESA_NOUVEAU);
    if (device->driver == MESA_LLVMPIPE)
        NIR_PASS(_, nir, outline_stores);

    bool is_taken = finalize(device, nir) && fits_nesting(device, nir);
    if (listing)
        als_bytes_printf(listing, "%s", nir_shader_as_str(nir, nir));
    struct mesa_shader *shader = is_taken ? malloc(sizeof *shader) : NULL;
    if (!shader) {
        ralloc_free(nir);
        return NULL;
    }
    nir_sweep(nir);
    *shader = (struct mesa_shader){nir, NULL, nir->info.shared_size, source->block_bytes};
    return shader;
}

static void take_report(void *device, unsigned *id, enum util_debug_type type, const char *format,
                        va_list arguments)
{
    (void)id;
    struct als_bytes text = {0};
    als_bytes_vprintf(&text, format, arguments);
    const char *line = als_bytes_text(&text);
    if (type == UTIL_DEBUG_TYPE_SHADER_INFO && (strstr(line, "Code Size: ") || strstr(line, ", bytes: ")))
        als_bytes_printf(&((struct mesa_device *)device)->statistics, "%s", line);
    else if (type != UTIL_DEBUG_TYPE_PERF_INFO)
        explain("%s", line);
    als_bytes_free(&text);
}

bool compile_shader(struct mesa_device *device, struct mesa_shader *shader, struct als_bytes *statistics)
{
    struct pipe_context *context = device->context;
    const struct pipe_compute_state template = {
        .ir_type = PIPE_SHADER_IR_NIR,
        .prog = shader->nir,
        .static_shared_mem = shader->local_bytes,
    };
    shader->nir = NULL;
    if (device->driver == MESA_LLVMPIPE) {
        shader->state = context->create_compute_state(context, &template);
        return shader->state != NULL;
    }

    als_bytes_free(&device->statistics);
    context->set_debug_callback(context,
                                &(struct util_debug_callback){.debug_message = take_report, .data = device});
    shader->state = context->create_compute_state(context, &template);
    context->set_debug_callback(context, NULL);
    als_bytes_append(statistics, device->statistics.data, device->statistics.size);
    // A GPU driver returns a state even when its compiler failed, and then skips the launches. The statistics
    // are the only sign of success, unless AMD_DEBUG sends them elsewhere.
    if (!shader->state || (!statistics->size && !getenv("AMD_DEBUG"))) {
        explain("the driver made no code for it");
        return false;
    }
    struct pipe_compute_state_object_info needs;
    context->get_compute_state_info(context, shader->state, &needs);
    return fits_private_memory(device, needs.private_memory);
}

void destroy_shader(struct mesa_device *device, struct mesa_shader *shader)
{
    if (shader->state)
        device->context->delete_compute_state(device->context, shader->state);
    ralloc_free(shader->nir);
    free(shader);
}

// Decides how many work-items run at once, from the shape of the kernel and the size of its groups.
//
// One register's worth of lanes leaves a processor waiting on each result in turn, so a gang takes two or
// four where the registers last. Several rows pay off where a loop reads what all rows need, as in a matrix
// product, or where the group is too narrow to fill the lanes otherwise.
#include "compiler/cpu/context.h"
#include "compiler/cpu/passes.h"
#include "compiler/cpu/shapes.h"
#include "compiler/ir/build.h"
#include "compiler/ir/call_graph.h"

#include <stdlib.h>

// Code beyond this many instructions has work enough to overlap, and takes long to compile.
#define LARGE_KERNEL 3000
// For each value, in any gang that is worth timing.
#define MOST_REGISTERS 16
// The private memory of a gang should stay in the nearest caches, and must stay a small object.
#define PRIVATE_BYTES_WANTED (UINT64_C(32) << 10)
#define PRIVATE_BYTES_ALLOWED (UINT64_C(4) << 20)

struct profile {
    double weight;        // of all operations on vectors
    double bytes;         // likewise, each times the bytes of one lane
    double accesses;      // of loads and stores
    double in_pieces;     // of those that move short vectors which are then split, and so give work enough
    double scattered;     // of the accesses that go lane by lane
    double shared_reads;  // of the vector loads in loops that all rows have in common
    double loop_reads;    // of all vector loads in loops
    double divergent;     // of the operations in loops that lanes leave at different times
    double looped;        // of those in any loop
    double carried_bytes; // by one lane around the heaviest loop
    size_t instructions;
    uint64_t private_bytes;
    bool calls_know_rows;
};

static bool has_loop(LLVMValueRef function)
{
    struct flow flow;
    build_flow(&flow, function);
    bool found = false;
    for (int node = 0; node < flow.count; node++)
        found |= flow.nodes[node].end != NO_NODE;
    free_flow(&flow);
    return found;
}

// A few work-items without a loop are done in microseconds either way, and scalar code is much sooner made.
bool wants_lanes(LLVMValueRef kernel, const struct plan *plan)
{
    if (plan->kernel->flags & ALS_KERNEL_USES_SUB_GROUPS)
        return true;
    if (plan->variant->width)
        return plan->variant->width > 1;
    if (known_local_size(plan, 0) * known_local_size(plan, 1) * known_local_size(plan, 2) == 1)
        return false;
    bool lengthy = !promises(plan, ALS_CPU_FEW);
    value_list functions = callees_first(kernel);
    for (size_t i = 0; !lengthy && i < functions.count; i++)
        lengthy = has_loop(functions.items[i]);
    free(functions.items);
    return lengthy;
}

static double lane_bytes(LLVMTargetDataRef layout, LLVMTypeRef type)
{
    return is_void(type) ? 0 : (double)LLVMStoreSizeOfType(layout, type);
}

static bool is_split(LLVMValueRef access)
{
    if (LLVMIsAStoreInst(access))
        return moves_elements(LLVMGetOperand(access, 0));
    return LLVMGetFirstUse(access) && moves_elements(LLVMGetUser(LLVMGetFirstUse(access)));
}

static void profile_instruction(struct profile *profile, const struct shapes *shapes, int node,
                                LLVMValueRef instruction)
{
    const struct flow *flow = &shapes->flow;
    struct shape shape = shape_of(shapes, instruction);
    LLVMValueRef address = accessed_address(instruction);
    LLVMTypeRef type = address ? accessed_type(instruction) : LLVMTypeOf(instruction);
    bool is_address = is_pointer(type) || LLVMIsASExtInst(instruction) || LLVMIsAZExtInst(instruction);
    if (!is_varying(shape) || is_void(type) || LLVMIsAPHINode(instruction) || (!address && is_address) ||
        LLVMIsACmpInst(instruction))
        return;
    double weight = expected_runs(flow, node);
    int loop = flow->nodes[node].loop;
    profile->weight += weight;
    profile->bytes += weight * lane_bytes(layout_of(shapes->function), type);
    profile->accesses += address ? weight : 0;
    profile->in_pieces += address && element_count(type) > 2 && is_split(instruction) ? weight : 0;
    if (address && (is_varying(shape_of(shapes, address)) || is_ordered_access(instruction)))
        profile->scattered += weight;
    if (loop == NO_NODE)
        return;
    profile->looped += weight;
    profile->divergent += shapes->nodes[loop].repeats ? weight : 0;
    if (LLVMIsALoadInst(instruction)) {
        profile->loop_reads += weight;
        profile->shared_reads += shape.by_row ? 0 : weight;
    }
}

static double carried_bytes(const struct shapes *shapes, int header)
{
    double bytes = 0;
    FOR_EACH_PHI (phi, shapes->flow.nodes[header].block)
        bytes +=
            is_varying(shape_of(shapes, phi)) ? lane_bytes(layout_of(shapes->function), LLVMTypeOf(phi)) : 0;
    return bytes;
}

static bool knows_row(LLVMValueRef instruction)
{
    return context_value_of(instruction) == CONTEXT_ITEM + 1;
}

static void profile_functions(struct profile *profile, LLVMValueRef kernel)
{
    value_list functions = callees_first(kernel);
    for (size_t i = 0; i < functions.count; i++) {
        FOR_EACH_INSTRUCTION (instruction, functions.items[i]) {
            profile->instructions++;
            profile->private_bytes += LLVMIsAAllocaInst(instruction) ? variable_size(instruction) : 0;
            profile->calls_know_rows |= functions.items[i] != kernel && knows_row(instruction);
        }
    }
    free(functions.items);
}

static struct profile profile_kernel(LLVMValueRef kernel, unsigned width)
{
    struct profile profile = {0};
    struct shapes shapes = {.gang = {width, 2}};
    analyse_shapes(&shapes, kernel);
    int deepest = 0;
    for (int node = 0; node < shapes.flow.count; node++) {
        const struct flow_node *at = &shapes.flow.nodes[node];
        if (!at->block)
            continue;
        FOR_EACH_IN_BLOCK (instruction, at->block)
            profile_instruction(&profile, &shapes, node, instruction);
        double carried = at->end == NO_NODE ? 0 : carried_bytes(&shapes, node);
        if (carried > 0 &&
            (at->depth > deepest || (at->depth == deepest && carried > profile.carried_bytes))) {
            deepest = at->depth;
            profile.carried_bytes = carried;
        }
    }
    free_shapes(&shapes);
    profile_functions(&profile, kernel);
    return profile;
}

static unsigned power_of_two_below(double limit)
{
    unsigned power = 1;
    while (2 * power <= limit && power < MAX_WIDTH * MAX_ROWS)
        power *= 2;
    return power;
}

static unsigned smaller(unsigned first, unsigned second)
{
    return first < second ? first : second;
}

// How many work-items the registers can keep busy.
static unsigned wanted_lanes(const struct profile *profile, const struct machine *machine,
                             unsigned one_register)
{
    unsigned registers = 2;
    if (profile->instructions > LARGE_KERNEL || 4 * profile->scattered > profile->weight ||
        2 * profile->in_pieces > profile->accesses)
        registers = 1;
    else if (profile->carried_bytes > 0)
        registers = 2 * profile->divergent > profile->looped ? 2 : 4;
    unsigned lanes = one_register * registers;
    double room = 0.75 * machine->vector_registers * machine->vector_bytes;
    while (lanes > one_register &&
           (lanes * profile->carried_bytes > room || lanes * profile->private_bytes > PRIVATE_BYTES_WANTED))
        lanes /= 2;
    return lanes;
}

// The widest gang up to the limit that leaves few lanes of a row idle.
static unsigned fit_width(uint32_t size, unsigned limit, unsigned one_register)
{
    unsigned width = limit;
    while (size && width > 1 && (width >= 2 * size || (width > one_register && size % width)))
        width /= 2;
    return width;
}

static unsigned fit_rows(uint32_t size, unsigned limit)
{
    unsigned rows = smaller(limit, MAX_ROWS);
    while (rows > 1 && size % rows)
        rows /= 2;
    return rows;
}

static struct gang sub_group_gang(const struct plan *plan)
{
    unsigned width = sub_group_size(plan);
    uint32_t size = fixed_local_size(plan, 0);
    bool one_row = fixed_local_size(plan, 1) == 1 && fixed_local_size(plan, 2) == 1;
    return (struct gang){width, 1, !one_row && (!size || size % width)};
}

static unsigned choose_rows(const struct profile *profile, const struct plan *plan, unsigned width,
                            unsigned lanes)
{
    if (!known_local_size(plan, 1) && !promises(plan, ALS_CPU_TALL))
        return 1;
    unsigned rows = profile->carried_bytes > 0 ? lanes / width : 1;
    if (2 * profile->shared_reads >= profile->loop_reads && profile->shared_reads > 0) {
        double room = 0.5 * plan->machine->vector_registers * plan->machine->vector_bytes;
        rows = power_of_two_below(room / (width * (profile->carried_bytes > 0 ? profile->carried_bytes : 8)));
    }
    return fit_rows(known_local_size(plan, 1), rows);
}

struct gang choose_gang(LLVMValueRef kernel, const struct plan *plan, struct polling polling,
                        struct als_cpu_needs *needs)
{
    if (plan->kernel->flags & ALS_KERNEL_USES_SUB_GROUPS)
        return sub_group_gang(plan);
    // Lanes that wait for each other would wait for ever, and those that compete would mostly lose.
    if (polling.waits || (polling.retries && !plan->variant->width))
        return (struct gang){1, 1};

    const struct machine *machine = plan->machine;
    struct profile profile = profile_kernel(kernel, machine->vector_bytes / 4);
    double typical_bytes = profile.weight > 0 ? profile.bytes / profile.weight : 4;
    unsigned one_register =
        power_of_two_below(1.4 * machine->vector_bytes / (typical_bytes > 4 ? typical_bytes : 4));

    unsigned lanes = plan->variant->width ? plan->variant->width
                                          : smaller(wanted_lanes(&profile, machine, one_register), MAX_WIDTH);
    unsigned most_lanes =
        power_of_two_below((double)PRIVATE_BYTES_ALLOWED / (double)(profile.private_bytes + 1));
    lanes = smaller(lanes, most_lanes);

    uint32_t sizes[3] = {known_local_size(plan, 0), known_local_size(plan, 1), known_local_size(plan, 2)};
    uint32_t total = sizes[0] * sizes[1] * sizes[2];
    struct gang gang = {.flat = total && 2 * sizes[0] < one_register && total > sizes[0]};
    gang.width = plan->variant->width ? lanes : fit_width(gang.flat ? total : sizes[0], lanes, one_register);
    gang.rows = plan->variant->rows ? plan->variant->rows : choose_rows(&profile, plan, gang.width, lanes);
    if (gang.flat || gang.width == 1 || profile.calls_know_rows ||
        profile.private_bytes * gang.width * gang.rows > PRIVATE_BYTES_ALLOWED)
        gang.rows = 1;

    most_lanes =
        smaller(most_lanes, one_register * (profile.instructions > LARGE_KERNEL ? 2 : MOST_REGISTERS));
    bool has_rows = !gang.flat && !profile.calls_know_rows && (sizes[1] || promises(plan, ALS_CPU_TALL));
    needs->most_width =
        fit_width(gang.flat ? total : sizes[0], smaller(most_lanes / gang.rows, MAX_WIDTH), one_register);
    needs->most_width = needs->most_width < gang.width ? gang.width : needs->most_width;
    needs->most_rows = has_rows ? fit_rows(sizes[1], most_lanes / gang.width) : 1;
    needs->most_rows = needs->most_rows < gang.rows ? gang.rows : needs->most_rows;
    needs->least_width = one_register;
    needs->may_favour_scalar_code =
        16 * (profile.scattered + profile.in_pieces) > profile.weight || profile.divergent > 0;
    return gang;
}

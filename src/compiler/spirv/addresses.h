// What pointers are on Mesa's devices, and the calls that stand for what only the hardware knows.
//
// Every pointer is a 64-bit number, and a cast between address spaces keeps it. Local and private memory are
// windows where no device has global memory; the low half of such an address is its offset.
#pragma once

#include <stdint.h>

// Beside those of spir64.
#define SPACE_LAUNCH 5

#define LOCAL_WINDOW UINT64_C(0x4800000000000000)
#define PRIVATE_WINDOW UINT64_C(0x8800000000000000)
// The bits above this tell the window, even of an address some way outside it.
#define WINDOW_SHIFT 60

// A constant in SPACE_LAUNCH, at address 0.
#define LAUNCH_BLOCK "als.launch"
// Both are i32 (i32 dimension), and the dimension is a constant.
#define LOCAL_ID "als.local_id"
#define GROUP_ID "als.group_id"

// Which processors a worker may use, on a machine whose memory lies in several nodes.
#pragma once

#include <sched.h>
#include <stdint.h>

// Units are dealt to the nodes in order, by how many of the allowed processors each has. A unit then always
// finds the pages that it touched first in its own node. With fewer units than processors, as under a quota,
// or with one node, each may use all. `nodes` names a folder like /sys/devices/system/node.
cpu_set_t place_unit(uint32_t unit, uint32_t unit_count, const cpu_set_t *allowed, const char *nodes);

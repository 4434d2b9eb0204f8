// What the passes on images share.
#pragma once

// Stands for the descriptor of its argument, an image, until the loads from that are lowered.
#define PTX_DESCRIPTOR_CALL "als.descriptor"

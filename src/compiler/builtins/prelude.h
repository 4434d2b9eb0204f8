// Precompiled, and seen by every file of built-ins. Clang's quicker way to declare them will not do here:
// once a file defines one overload of a name it hides the others, and a call would silently convert its
// arguments.
#include <opencl-c.h>

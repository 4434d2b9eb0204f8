// An address as a sum of multiples and a constant, exactly: it looks through the extension of an index only
// where the arithmetic inside cannot wrap.
#pragma once

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

#define PTX_MAX_TERMS 8

struct address_form {
    unsigned count;
    struct address_term {
        LLVMValueRef value;
        bool is_unsigned; // if it is narrower than an address
        int64_t scale;
    } terms[PTX_MAX_TERMS];
    int64_t constant;
    unsigned alignment; // of the sum of the terms, up to PTX_WIDEST_ACCESS
};

struct address_form ptx_form_of(LLVMValueRef access);
bool ptx_have_same_terms(const struct address_form *first, const struct address_form *second);

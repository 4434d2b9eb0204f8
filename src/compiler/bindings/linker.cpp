#include "compiler/bindings/linker.h"

#include <lld/Common/Driver.h>

LLD_HAS_DRIVER(elf)

namespace
{

class bytes_stream final : public llvm::raw_ostream
{
  public:
    explicit bytes_stream(als_bytes *destination) : raw_ostream(true), bytes(destination)
    {
    }

  private:
    void write_impl(const char *data, size_t size) override
    {
        als_bytes_append(bytes, data, size);
    }

    uint64_t current_pos() const override
    {
        return bytes->size;
    }

    als_bytes *bytes;
};

} // namespace

bool run_linker(const char *const *arguments, size_t count, als_bytes *log)
{
    bytes_stream stream(log);
    return lld::lldMain({arguments, count}, stream, stream, {{lld::Gnu, &lld::elf::link}}).retCode == 0;
}

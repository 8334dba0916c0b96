#include "kernel/digest.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

#include "support/little_endian.h"

namespace wavecnt::inline kernel {

std::string DigestOf(std::initializer_list<std::string_view> parts) {
  llvm::BLAKE3 hash;
  for (const std::string_view part : parts) {
    hash.update(LittleEndian(part.size(), sizeof(uint64_t)));
    hash.update(llvm::StringRef(part));
  }
  return llvm::toHex(hash.final(), true);
}

}  // namespace wavecnt::inline kernel

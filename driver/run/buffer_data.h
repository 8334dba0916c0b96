// The memory that --buffer asks for: read from a file, generated, or lent by the caller.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "driver/options.h"
#include "driver/run/npy.h"

namespace wavecnt::inline driver {

struct BufferData {
  std::vector<uint8_t> owned;
  std::span<uint8_t> lent;
  const ElementType* type = nullptr;  // Null for raw bytes.
  NpyLayout layout;

  std::span<uint8_t> bytes() { return lent.empty() ? std::span(owned) : lent; }
};

// Empty if it is no file.
std::string SourcePathOf(const BufferSetting& setting);

// Throws StatementError if the source is of no known form.
BufferSetting ParseBufferSetting(std::string_view text);

// Makes the buffers of one launch, within the limit on their bytes.
class BufferLoader {
 public:
  explicit BufferLoader(uint64_t most_bytes) : most_bytes_(most_bytes) {}

  // `offset` is the argument's, and seeds random data. Throws InputError, or StatementError if it is no file.
  BufferData Load(const BufferSetting& setting, uint32_t offset);

 private:
  void Claim(uint64_t bytes);
  BufferData ReadFile(const std::string& path);
  BufferData ReadNpy(std::istream& file);

  uint64_t most_bytes_;
  uint64_t claimed_ = 0;
};

}  // namespace wavecnt::inline driver

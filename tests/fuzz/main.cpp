// libFuzzer's entry. $WAVECNT_FUZZ_TARGET names the reader.
#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "readers.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const kName = std::getenv("WAVECNT_FUZZ_TARGET");
  const auto targets = wavecnt::FuzzTargets();
  const auto target = std::ranges::find(targets, kName == nullptr ? "" : kName, &wavecnt::FuzzTarget::name);
  if (target == targets.end()) std::abort();
  target->accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}

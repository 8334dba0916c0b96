// libFuzzer's entry. $WAVECNT_FUZZ_TARGET names the reader.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <semaphore>
#include <thread>

#include "readers.h"
#include "support/stop_request.h"

namespace {

// A job that does not heed the request runs into libFuzzer's own limit.
void RunUntilStopped(const wavecnt::FuzzTarget& target, std::string_view input) {
  int stop = 0;
  std::binary_semaphore has_ended(0);
  const std::jthread timer([&] {
    if (!has_ended.try_acquire_for(std::chrono::seconds(2))) __atomic_store_n(&stop, 1, __ATOMIC_RELAXED);
  });
  try {
    const wavecnt::StopScope scope(&stop);
    target.accepts(input);
  } catch (const wavecnt::JobStopped&) {
    return;
  }
  has_ended.release();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const char* const kName = std::getenv("WAVECNT_FUZZ_TARGET");
  const auto targets = wavecnt::FuzzTargets();
  const auto target = std::ranges::find(targets, kName == nullptr ? "" : kName, &wavecnt::FuzzTarget::name);
  if (target == targets.end()) std::abort();
  const std::string_view input = {reinterpret_cast<const char*>(data), size};
  if (target->may_run_long) {
    RunUntilStopped(*target, input);
  } else {
    target->accepts(input);
  }
  return 0;
}

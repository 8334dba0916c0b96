#include "kernel/launch_settings.h"

#include <fmt/core.h>
#include "kernel/input_error.h"
#include "support/scan.h"

namespace wavecnt {

WorkgroupShape ParseWorkgroupShape(std::string_view text) {
  constexpr int64_t kMostThreads = 1024;
  WorkgroupShape shape = {1, 1, 1};
  int64_t threads = 1;
  std::string_view rest = text;
  for (size_t dimension = 0; dimension == 0 || !rest.empty(); ++dimension) {
    const int64_t size = ParseInteger(TakeUntil(rest, ',')).value_or(0);
    if (dimension == shape.size() || size < 1 || size > kMostThreads / threads)
      throw StatementError(
          fmt::format("'{}' is not a shape of up to {} threads, as 256 or 16,16 is", text, kMostThreads));
    shape[dimension] = static_cast<int>(size);
    threads *= size;
  }
  return shape;
}

}  // namespace wavecnt

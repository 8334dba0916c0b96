#pragma once

#include <cstdint>

namespace wavecnt::inline support {

constexpr int64_t DivideUp(int64_t amount, int64_t each) { return (amount + each - 1) / each; }

}  // namespace wavecnt::inline support

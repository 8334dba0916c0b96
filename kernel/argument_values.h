// The bits that a kernel argument gets from the number that the user wrote.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "kernel/annotation.h"

namespace wavecnt::inline kernel {

// `type` is as the metadata or Triton states it, and may be empty. Gives nothing for a float that such an argument
// cannot hold.
std::optional<uint64_t> BitsOfArgument(const ArgumentSetting& setting, uint64_t bytes, std::string_view type);

// The value as the user would write it.
std::string ArgumentValueText(const ArgumentSetting& setting);

}  // namespace wavecnt::inline kernel

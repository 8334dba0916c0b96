// A verdict as bytes. Only the build that wrote them reads them, so the format has no version and may change freely.
// It is not JSON or MessagePack, since with thousands of findings their parser took most of a second run.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "driver/verify_member.h"

namespace wavecnt::inline driver {

std::string EncodeVerdict(const MemberVerdict& verdict);
std::optional<MemberVerdict> DecodeVerdict(std::string_view bytes);

}  // namespace wavecnt::inline driver

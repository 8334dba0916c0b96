// Turns the public options into the driver's. Both throw StatementError.
#pragma once

#include "driver/options.h"
#include "wavecnt/wavecnt.h"

namespace wavecnt {

Options JobOf(const v1::Options& options);
Options JobOf(const v1::Options& options, const v1::Launch& launch);

}  // namespace wavecnt

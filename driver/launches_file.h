// Reads --launches, which gives each kernel its own launch. docs/schemas/launches.schema.json describes it.
#pragma once

#include "driver/options.h"

namespace wavecnt::inline driver {

// Adds its entries to the options. Throws InputError.
void ReadLaunchesFile(const Buffer& file, Options& options);

}  // namespace wavecnt::inline driver

// Reads the file of --device-file, which describes a product that has no row in models/devices.cpp.
#pragma once

#include <memory>

#include "driver/options.h"

namespace wavecnt::inline driver {

// Throws InputError.
std::shared_ptr<const Device> ReadDeviceFile(const Buffer& file);

}  // namespace wavecnt::inline driver

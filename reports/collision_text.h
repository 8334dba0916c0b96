// How reports name the lanes of a bank conflict.
#pragma once

#include <string>
#include <vector>

#include "sim/listener.h"

namespace wavecnt::inline reports {

std::vector<int> CollidingLanes(BankCollision collision);

// "lanes 0-3, 8, 12 share a bank, 128 bytes apart"; empty if the lanes are not known.
std::string CollisionText(BankCollision collision);

}  // namespace wavecnt::inline reports

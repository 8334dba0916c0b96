// Puts a finding about a fence into words: what to do instead, and about what that saves.
#pragma once

#include "verifier/finding.h"

namespace wavecnt::inline verifier {

// `signal` is where the one wave publishes or polls. The kernel must have a descriptor.
Finding RepeatedFence(const Program& program, const Function& kernel, uint32_t fence, uint32_t signal);
Finding WideFence(const Program& program, const Function& kernel, uint32_t fence);

}  // namespace wavecnt::inline verifier

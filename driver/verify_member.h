// Checks one code object or text.
#pragma once

#include <span>

#include "driver/launch_check.h"
#include "driver/members.h"
#include "driver/trials/fruitless_trials.h"
#include "reports/file_report.h"
#include "verifier/verify.h"

namespace wavecnt::inline driver {

struct MemberVerdict {
  FileReport report;
  ArgumentFits fits;
  bool has_functions = false;  // Whether or not the options select any.
};

// A code object gives a second program if its kernels differ in wave size. Throws InputError.
MemberVerdict VerifyMember(const Member& member, std::span<const Program> programs, const Options& options,
                           Masked masked, Workers& workers, FruitlessTrials& fruitless);

}  // namespace wavecnt::inline driver

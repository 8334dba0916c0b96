// The GPU that a code object is for.
#pragma once

#include <string>
#include <string_view>

namespace wavecnt::inline kernel {

// As "gfx90a:xnack-"; empty if it does not say. Throws StatementError.
std::string TargetIdOf(std::string_view code_object);

// Throws StatementError.
bool IsBuiltWithoutEcc(std::string_view code_object);

// Whether --mcpu selects a code object for this target. It may list several, with commas between them.
bool SelectsTarget(std::string_view mcpu, std::string_view target_id);

// Throws StatementError if --mcpu lists several and one is unknown, since the others would hide that it selects
// nothing.
void CheckListedTargets(std::string_view mcpu);

// As "holds code for gfx1170, which ..."; empty unless LLVM does not know the GPU.
std::string WhyNotDecoded(std::string_view target_id);

}  // namespace wavecnt::inline kernel

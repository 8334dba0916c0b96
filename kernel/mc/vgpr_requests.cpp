#include "kernel/mc/vgpr_requests.h"

#include "kernel/mc/machine.h"

namespace wavecnt::inline kernel {

bool RequestsVgprs(const Operation& op) {
  return op.IsSalu() && LlvmTables::Get().instructions->getName(op.opcode).starts_with("S_ALLOC_VGPR");
}

}  // namespace wavecnt::inline kernel

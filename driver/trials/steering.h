// What a kernel's arguments and data decide: its branches and masks, and its addresses. It says which values are worth
// varying in a trial. It follows registers, and takes all of LDS and all of scratch for one cell each.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "driver/run/signature.h"

namespace wavecnt::inline driver {

// A bit for each pointer argument, one for the pointers that are loaded through each, and one for all other addresses.
// Where any argument may be the pointer, its base register stands for it. They share bits if there are too many.
using PointerSet = uint64_t;
using ScalarSet = uint32_t;

// What the address of an access to global memory is made from.
struct AccessSteering {
  PointerSet pointers = 0;
  ScalarSet scalars = 0;
  bool by_data = false;
  bool by_thread = false;
  bool by_workgroup = false;
  bool sends_data = false;  // What it writes was computed from what was loaded.
};

struct ParameterRole {
  bool decides_control = false;
  bool places_in_lds = false;
  bool bounds_grid = false;       // It is compared with what comes from the workgroup's id, and only so, as n in g < n.
  bool bounds_threads = false;    // It is compared with what comes from the thread's id.
  bool leads_to_indices = false;  // Of a pointer: what is loaded through it goes into an address as an integer.
  std::set<uint32_t> compared_with = {};  // Constants, as 32 bits.
  bool bounds_data = false;               // It is compared with what is loaded.
  PointerSet pointers = 0;                // It is one of these two.
  ScalarSet scalars = 0;

  bool matters() const { return decides_control || places_in_lds || bounds_grid; }
};

struct Steering {
  std::vector<ParameterRole> roles;  // By parameter.
  // These three say whether that reaches a branch, a mask or an address in LDS.
  bool by_data = false;
  bool by_grid = false;
  bool by_workgroup = false;
  // What it loads goes into global addresses, as a sparse matrix's rows do. Such data has rules that nothing here
  // knows.
  bool follows_indices = false;
  bool places_by_data = false;                  // Data reaches an address in LDS.
  bool places_by_workgroup = false;             // So does its id. It may be meant for one workgroup alone.
  bool reads_shape = false;                     // It uses the workgroup's size, so it may be meant for several.
  std::set<uint32_t> updating_stores;           // They put into LDS what was computed from LDS.
  bool uses_workgroup = false;                  // Its id reaches anything.
  std::map<uint32_t, AccessSteering> accesses;  // By instruction, without those to the arguments.
};

// `code` is the kernel with its callees.
Steering FindSteering(const Program& program, const Function& code, const KernelMetadata* metadata,
                      const std::vector<KernelParameter>& parameters);

}  // namespace wavecnt::inline driver

// What a kernel's descriptor says about how its waves start.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace wavecnt::inline kernel {

// VCC, FLAT_SCRATCH and XNACK_MASK, which a wave is given beyond the SGPRs that it names.
inline constexpr int kReservedSgprs = 6;

// In code object v2 the descriptor stands before the kernel's code.
inline constexpr uint32_t kOldDescriptorBytes = 256;

struct Descriptor {
  std::string name;
  int wave_size = 0;  // Zero where the value is not known.
  int vgprs = 0;
  int shared_vgprs = 0;  // The last of `vgprs`, of which the two halves of a wave64 have one copy between them.
  int sgprs = 0;
  // Where VGPRs and AGPRs share one file, which `vgprs` counts whole: the place of a0 in it. Zero if it is not known.
  int accum_offset = 0;
  std::optional<int> argument_bytes;  // If the descriptor states their size.
  int lds_bytes = 0;
  int scratch_bytes = 0;  // For each thread.
  bool has_dynamic_stack = false;
  uint32_t mode = 0;  // What the MODE register starts with: rounding, denormals, clamping and overflow.
  bool memory_ordered = true;
  bool workgroup_processor_mode = true;
  bool splits_workgroups = false;      // tg_split: the waves of one may run on several compute units.
  int thread_dimensions = 1;           // How many of a thread's three ids it is given.
  std::optional<int> kernarg_pointer;  // Its first SGPR, as are the next six.
  std::optional<int> scratch_buffer;
  std::optional<int> dispatch_pointer;
  std::optional<int> queue_pointer;
  std::optional<int> dispatch_id;
  std::optional<int> flat_scratch_init;
  std::optional<int> scratch_size;
  int preload_first_sgpr = 0;
  int preload_dwords = 0;
  int preload_offset = 0;                           // In dwords.
  std::array<std::optional<int>, 3> workgroup_ids;  // The SGPR of each that it asks for.
  std::optional<int> workgroup_info;                // The SGPR that tells a wave its place in the workgroup.
  std::optional<int> scratch_wave_offset;  // ... and where its scratch starts, if the hardware does not add that.

  bool operator==(const Descriptor&) const = default;
};

struct UserSgpr {
  std::string_view name;
  int count;
};

// The hardware packs those that are asked for, in this order.
inline constexpr auto kUserSgprs = std::to_array<UserSgpr>({{"private_segment_buffer", 4},
                                                            {"dispatch_ptr", 2},
                                                            {"queue_ptr", 2},
                                                            {"kernarg_segment_ptr", 2},
                                                            {"dispatch_id", 2},
                                                            {"flat_scratch_init", 2},
                                                            {"private_segment_size", 1}});

// `is_asked_for` takes an index into kUserSgprs.
template <typename IsAskedFor>
void PlaceUserSgprs(const IsAskedFor& is_asked_for, Descriptor& descriptor) {
  int next = 0;
  for (size_t kind = 0; kind < kUserSgprs.size(); ++kind) {
    if (!is_asked_for(kind)) continue;
    if (kUserSgprs[kind].name == "kernarg_segment_ptr") descriptor.kernarg_pointer = next;
    if (kUserSgprs[kind].name == "private_segment_buffer") descriptor.scratch_buffer = next;
    if (kUserSgprs[kind].name == "dispatch_ptr") descriptor.dispatch_pointer = next;
    if (kUserSgprs[kind].name == "queue_ptr") descriptor.queue_pointer = next;
    if (kUserSgprs[kind].name == "dispatch_id") descriptor.dispatch_id = next;
    if (kUserSgprs[kind].name == "flat_scratch_init") descriptor.flat_scratch_init = next;
    if (kUserSgprs[kind].name == "private_segment_size") descriptor.scratch_size = next;
    next += kUserSgprs[kind].count;
  }
  descriptor.preload_first_sgpr = next;
}

inline constexpr size_t kWorkgroupInfo = 3;
inline constexpr size_t kScratchWaveOffset = 4;

// They follow the user SGPRs. `is_asked_for` takes a dimension, kWorkgroupInfo or kScratchWaveOffset.
template <typename IsAskedFor>
void PlaceWorkgroupIds(int user_sgprs, const IsAskedFor& is_asked_for, Descriptor& descriptor) {
  for (size_t dimension = 0; dimension < descriptor.workgroup_ids.size(); ++dimension) {
    if (is_asked_for(dimension)) descriptor.workgroup_ids[dimension] = user_sgprs++;
  }
  if (is_asked_for(kWorkgroupInfo)) descriptor.workgroup_info = user_sgprs++;
  if (is_asked_for(kScratchWaveOffset)) descriptor.scratch_wave_offset = user_sgprs;
}

}  // namespace wavecnt::inline kernel

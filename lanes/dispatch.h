// How a workgroup's waves start: their number, their registers, and what the pointers in those lead to.
#pragma once

#include <optional>

#include "analysis/arguments.h"
#include "analysis/launch_shape.h"
#include "kernel/program.h"
#include "lanes/values.h"

namespace wavecnt::inline lanes {

// Made-up upper words of flat addresses.
inline constexpr uint32_t kLdsBase = 0x10000;
inline constexpr uint32_t kScratchBase = 0x20000;

// What is chosen for one run, where a check must hold for all.
struct RunSettings {
  WorkgroupShape shape = {1, 1, 1};
  std::optional<GridPoint> grid;
  ArgumentBytes arguments;
  uint32_t dynamic_lds_bytes = 0;
};

// A place in the memory that the hardware hands a kernel pointers to.
struct ConstantPlace {
  enum class Area : uint8_t { kArguments, kPacket, kQueue };

  Area area = Area::kArguments;
  uint32_t offset = 0;
};

class Dispatch {
 public:
  // Each pointer argument gets an address of its own, and the code lies where the program has it. `metadata` may be
  // null.
  static Dispatch OfRun(const Program& program, const Function& function, const KernelMetadata* metadata,
                        const RunSettings& settings);

  // Nothing for a function that is called, or that has neither a descriptor nor a shape from the user.
  static std::optional<Dispatch> Of(const Program& program, const Function& function);

  ShapeSource shape_source() const { return shape_source_; }
  int threads() const { return shape_[0] * shape_[1] * shape_[2]; }
  size_t waves() const { return static_cast<size_t>((threads() + target_.wave_size - 1) / target_.wave_size); }
  // The same with a shape that is not stated cut down to two waves.
  Dispatch Smaller() const;
  // The same for every launch that the kernel allows: with any workgroup id, and with fewer threads where it may have
  // them.
  Dispatch ForProof() const;
  // The same without what the user has said of the grid and of dynamic LDS.
  Dispatch ForAnyGrid() const;
  // The same for workgroup 0 alone, which every launch has.
  Dispatch InFirstWorkgroup() const;
  // Whether the register tells a wave which workgroup it is in, and may differ from that of workgroup 0.
  bool HoldsOpenId(int reg) const;
  bool is_for_proof() const { return is_for_proof_; }
  // Whether a workgroup may have fewer threads than `threads`.
  bool MayBeSmaller() const;
  // Whether the shape has, or the kernel asks for the ids of, more than one.
  bool HasSeveralDimensions() const { return threads() > shape_[0] || descriptor_.thread_dimensions > 1; }

  // Whether its own LDS, and that which its arguments point to, are several parts whose places are made up.
  bool SharesOutLds() const;
  // The kernel's own LDS with the dynamic LDS that was stated; or all of it, if arguments point to LDS.
  uint32_t LdsBytes() const;
  bool is_cut_down() const { return is_cut_down_; }  // By Smaller.
  bool KnowsIds() const { return shape_source_ == ShapeSource::kStated || descriptor_.thread_dimensions == 1; }
  bool has_descriptor() const { return !descriptor_.name.empty(); }
  bool is_run() const { return is_run_; }
  const Descriptor& descriptor() const { return descriptor_; }
  bool has_given_arguments() const { return !given_.empty(); }
  // "K", or "the argument at 16".
  std::string ArgumentName(uint32_t offset) const;
  // "K", or "16".
  std::string ArgumentKey(uint32_t offset) const;

  Word Initial(WaveValues& values, size_t wave, int reg) const;
  // The registers that tell a wave which workgroup it is in, with their values.
  std::vector<std::pair<int, uint32_t>> IdRegisters(const GridPoint& workgroup) const;
  // Words that are not 0, since the workgroup lies within the grid.
  std::vector<Word> IdBounds(WaveValues& values) const;
  Word Argument(WaveValues& values, uint32_t offset) const;
  // Nothing if the address is not known to lie in one of those areas.
  std::optional<ConstantPlace> PlaceOf(WaveValues& values, Wide address) const;
  // The dword there, if it cannot change while the kernel runs.
  std::optional<Word> Constant(WaveValues& values, ConstantPlace place) const;

 private:
  Dispatch(const Target& target, Descriptor descriptor, const KernelMetadata* metadata)
      : target_(target), descriptor_(std::move(descriptor)), metadata_(metadata) {}

  void FillHiddenArguments();
  void FillGridArguments();
  void FillArgumentsOfRun();
  void PutHidden(const KernelArgument& argument, uint64_t value, uint32_t most_bytes = 4);
  Wide PointerTo(WaveValues& values, ConstantPlace::Area area) const;
  bool KnowsSizes() const { return KnowsIds() && !(is_for_proof_ && MayBeSmaller()); }
  // A proof counts on those along y and z only if the descriptor asks for one of them.
  bool HasSecondIds() const { return !is_for_proof_ || descriptor_.workgroup_ids[1] || descriptor_.workgroup_ids[2]; }
  size_t CountArguments(std::string_view kind) const;
  Word InitialExec(WaveValues& values, size_t wave, int half) const;
  uint32_t IdsAlong(size_t side) const;
  uint32_t PossibleIdBits(int reg) const;
  Word SystemRegister(WaveValues& values, size_t wave, int reg) const;
  Word ThreadIds(WaveValues& values, size_t wave, int reg) const;

  Target target_;
  Descriptor descriptor_;
  const KernelMetadata* metadata_;
  WorkgroupShape shape_ = {1, 1, 1};
  ShapeSource shape_source_ = ShapeSource::kGuessed;
  bool is_run_ = false;
  bool is_called_ = false;
  bool is_for_proof_ = false;
  bool is_shape_given_ = false;  // By the user.
  bool is_first_workgroup_ = false;
  bool is_cut_down_ = false;
  std::optional<GridPoint> grid_;
  std::optional<uint32_t> dynamic_lds_bytes_;
  ArgumentBytes given_;
  ArgumentBytes hidden_;
};

}  // namespace wavecnt::inline lanes

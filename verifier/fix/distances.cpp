#include "verifier/fix/distances.h"

#include <algorithm>
#include <set>

#include "verifier/fix/stray_jumps.h"

namespace wavecnt::inline verifier {
namespace {

Distance Between(uint64_t a, uint64_t b, SourceLocation location, std::string reason) {
  // A distance into another section is the linker's to work out.
  if (!SameSection(a, b)) b = a;
  return {std::min(a, b), std::max(a, b), {location, std::move(reason)}};
}

// From the last symbol that names a function at or before the address, to the next. Nothing outside a function has
// reason to jump into the middle of it.
Distance ExtentAround(const Program& program, uint64_t address, SourceLocation location, std::string reason) {
  const auto names_function = [&](const Function& function) {
    const Label* label = program.LabelOf(function.entry());
    return program.instructions[function.entry()].is_declared || (label != nullptr && label->is_global);
  };
  const auto start = [&](const Function& function) { return program.instructions[function.entry()].address; };
  const auto after = std::ranges::upper_bound(program.functions, address, {}, start);
  const auto next = std::find_if(after, program.functions.end(), names_function);
  const auto own = std::find_if(std::make_reverse_iterator(after), program.functions.rend(), names_function);
  const uint64_t section = SectionStart(SectionOf(address));
  return {std::max(section, own == program.functions.rend() ? 0 : start(*own)),
          std::min(section + kMaxSectionBytes, next == program.functions.end() ? UINT64_MAX : start(*next)),
          {location, std::move(reason)},
          false};
}

// One may lead anywhere in its function, and into the code after that which nothing else reaches.
void AddUnknownJumps(const Program& program, const Function& function, std::vector<Distance>& distances) {
  const uint64_t entry = program.instructions[function.entry()].address;
  for (const Block& block : function.blocks) {
    const Instruction& jump = program.instructions[block.end - 1];
    if (jump.transfer != Transfer::kUnknown) continue;
    const auto next = std::ranges::upper_bound(program.functions, block.end - 1, {}, &Function::entry);
    const uint64_t end = next == program.functions.end() ? UINT64_MAX : program.instructions[next->entry()].address;
    const uint64_t section = SectionStart(SectionOf(jump.address));
    distances.push_back({std::clamp(entry, section, jump.address),
                         std::min(end, section + kMaxSectionBytes),
                         {jump.location, "a jump here may cross the edit, and its target is not known"},
                         false});
  }
}

// It cannot be laid out, so an edit is kept well clear of it.
Distance DistanceOf(const Program& program, const SkippedDistance& skipped) {
  constexpr uint64_t kNear = 256;
  const uint64_t section = SectionStart(SectionOf(skipped.address));
  const auto back = [&](uint64_t bytes) { return skipped.address - std::min(bytes, skipped.address - section); };
  Distance distance = {
      skipped.address,
      skipped.address,
      {skipped.location, skipped.is_undecoded ? "a word here that is not checked may count bytes across the edit"
                                              : "text under a conditional here counts bytes across the edit"},
      false};
  const uint64_t reach = 4 * static_cast<uint64_t>(std::abs(skipped.words));
  if (skipped.kind == SkippedDistance::Kind::kOrigin) distance.begin = section;
  if (skipped.kind == SkippedDistance::Kind::kGetPc) distance.end += kNear;
  if (skipped.words < 0) distance.begin = back(reach);
  if (skipped.words > 0) distance.end += reach;
  if (skipped.kind != SkippedDistance::Kind::kAddend) return distance;
  const auto [first, end] = InstructionsIn(program, {back(kNear), skipped.address, {}});
  for (uint32_t at = first; at < end; ++at) {
    if (program.op(at).action.function == ScalarFunction::kGetPc)
      distance.begin = program.instructions[at].NextAddress();
  }
  return distance;
}

// As in `f0 + 20 * i`, where functions of one size stand in a row.
bool MayPickFunction(const Program& program, const PcAddress& made, uint32_t target) {
  const Operation& op = program.op(made.instruction);
  if (target == kNowhere || made.instruction == made.get_pc || !op.IsSalu() || op.Find(Role::kDestination).empty())
    return false;
  const auto has_open_call = [&](const Block& block) {
    const Instruction& last = program.instructions[block.end - 1];
    return last.HasOpenTarget() && (last.op->IsCall() || last.transfer == Transfer::kTailCall);
  };
  const Function* maker = program.FunctionAround(made.instruction);
  const Function* named = program.FunctionAround(target);
  return named != maker || (maker != nullptr && std::ranges::any_of(maker->blocks, has_open_call));
}

// To the end of its section, and back as far as a kernel, since the offset may be negative.
void WidenOverFunctions(const Program& program, Distance& distance) {
  const uint64_t section = SectionStart(SectionOf(distance.begin));
  distance.end = section + kMaxSectionBytes;
  for (size_t index = program.functions.size(); index-- > 0;) {
    const uint64_t start = program.instructions[program.functions[index].entry()].address;
    if (start >= distance.begin) continue;
    if (start < section || program.functions[index].descriptor) return;
    distance.begin = start;
  }
}

Distance ExtentOfOpenAddress(const Program& program, const PcAddress& made) {
  return ExtentAround(program, made.address, program.instructions[made.instruction].location,
                      made.get_pc == made.literal
                          ? "an address here is made from a symbol, and where it leads is not known"
                          : "an address here is made from s_getpc, and where it leads is not known");
}

void AddOpenAddress(const Program& program, const PcAddress& made, std::vector<Distance>& distances) {
  const uint32_t target = program.InstructionAt(made.address);
  // An index into a table that a symbol names stays within that table.
  if (made.literal != kNowhere && (target == kNowhere || program.instructions[target].is_data)) return;
  distances.push_back(ExtentOfOpenAddress(program, made));
  if (MayPickFunction(program, made, target)) WidenOverFunctions(program, distances.back());
}

}  // namespace

Distance DistanceOfBranch(const Program& program, uint32_t branch) {
  const Instruction& from = program.instructions[branch];
  uint64_t to = from.op->HasBranchOffset() && !from.has_symbol ? from.OffsetTarget() : from.NextAddress();
  if (from.target != kNowhere) to = program.instructions[from.target].address;
  return Between(from.NextAddress(), to, from.location,
                 "a jump here crosses the edit by a distance that cannot be rewritten");
}

Distance DistanceOf(const Program& program, const PcAddress& address) {
  const uint64_t end =
      address.literal == kNowhere ? address.address : program.instructions[address.literal].address + 1;
  return Between(program.instructions[address.get_pc].NextAddress(), end,
                 program.instructions[address.instruction].location,
                 "an address here is a fixed distance from s_getpc, across the edit");
}

Distance DistanceOf(const SymbolOffset& offset) {
  return Between(offset.label, offset.address, offset.location,
                 "an address here is a fixed distance from a label, across the edit");
}

Distance DistanceToFixedAddress(const Program& program, size_t index) {
  const auto& [address, location] = program.link->fixed_addresses[index];
  const uint64_t before = index == 0 ? 0 : program.link->fixed_addresses[index - 1].first;
  return Between(SameSection(before, address) ? before : SectionStart(SectionOf(address)), address, location,
                 "the code before this line has no room to grow");
}

std::vector<Distance> ReachOfStrayJumps(const Program& program, std::span<const PcAddress> addresses) {
  std::vector<Distance> distances;
  for (const uint32_t call : CallsWithStrayReturns(program)) {
    distances.push_back(ExtentAround(program, program.instructions[call].address, program.instructions[call].location,
                                     "the return address of this call is put to another use, which is not followed"));
  }

  // With no open jump, an address of a function is only ever called, and most are of functions.
  const bool has_open_jump = HasOpenJump(program);
  const auto is_of_code = [&](const PcAddress& made) {
    const uint32_t target = program.InstructionAt(made.address);
    return target != kNowhere && !program.instructions[target].is_data &&
           (has_open_jump || !program.instructions[target].is_declared);
  };
  std::set<uint32_t> makers;
  for (const PcAddress& made : addresses) {
    if (is_of_code(made)) makers.insert(made.get_pc);
  }
  makers = MakersOfStrayJumps(program, makers);
  for (const PcAddress& made : addresses) {
    if (!makers.contains(made.get_pc) || !is_of_code(made)) continue;
    distances.push_back(ExtentOfOpenAddress(program, made));
    WidenOverFunctions(program, distances.back());
  }
  return distances;
}

std::vector<Distance> FindDistances(const Program& program, const PcAddresses& addresses) {
  std::vector<Distance> distances;
  for (uint32_t at = 0; at < program.instructions.size(); ++at) {
    const Instruction& instruction = program.instructions[at];
    const bool counts_bytes = instruction.op->HasBranchOffset() || instruction.op->flow == Flow::kRelativeJump;
    if (counts_bytes && !instruction.has_symbol) distances.push_back(DistanceOfBranch(program, at));
  }
  for (const Function& function : program.functions) AddUnknownJumps(program, function, distances);
  for (const PcAddress& made : addresses.addresses) {
    distances.push_back(DistanceOf(program, made));
    if (made.is_open) AddOpenAddress(program, made, distances);
  }
  std::ranges::move(ReachOfStrayJumps(program, WithAbsoluteAddresses(program, addresses.addresses)),
                    std::back_inserter(distances));
  for (const auto& [literal, get_pc] : addresses.get_pc_of_literal)
    distances.push_back(DistanceOf(program, {literal, 0, get_pc, literal}));
  for (const SkippedDistance& skipped : program.link->skipped_distances)
    distances.push_back(DistanceOf(program, skipped));
  for (const SymbolOffset& offset : program.link->symbol_offsets) distances.push_back(DistanceOf(offset));
  for (size_t index = 0; index < program.link->fixed_addresses.size(); ++index)
    distances.push_back(DistanceToFixedAddress(program, index));
  return distances;
}

std::pair<uint32_t, uint32_t> InstructionsIn(const Program& program, const Distance& distance) {
  const auto index = [&](uint64_t address) {
    return static_cast<uint32_t>(std::ranges::lower_bound(program.instructions, address, {}, &Instruction::address) -
                                 program.instructions.begin());
  };
  return {index(distance.begin), index(distance.end)};
}

Distance WithAlignments(const Program& program, Distance distance) {
  const std::vector<uint64_t>& aligned = program.link->alignments;
  if (std::ranges::upper_bound(aligned, distance.begin) != std::ranges::upper_bound(aligned, distance.end))
    distance.begin = SectionStart(SectionOf(distance.begin));
  return distance;
}

}  // namespace wavecnt::inline verifier

#include "disassembly/operands.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/pc_addresses.h"
#include "disassembly/stored_distances.h"
#include "kernel/wording.h"
#include "models/descriptor_fields.h"
#include "support/little_endian.h"

namespace wavecnt::inline disassembly {
namespace {

// Compilers put a few instructions between an s_getpc and its additions, such as a wait or a sign extension.
constexpr uint32_t kLongestSequence = 8;

bool IsGetPc(const Operation& op) { return op.action.function == ScalarFunction::kGetPc; }

class OperandFinder {
 public:
  OperandFinder(const Code& code, Names& names)
      : code_(code), program_(code.program()), image_(code.image()), names_(names) {}

  std::map<uint32_t, SymbolicOperand> Run() && {
    for (const auto& [field, reference] : image_.references) {
      if (image_.sections[field.section].is_code) AddRelocated(field, reference);
    }
    const PcAddresses made = FindPcAddresses(program_);
    for (const PcAddress& address : made.addresses) made_.emplace(address.get_pc, address);
    for (uint32_t at = 0; at < code_.size(); ++at) {
      if (program_.op(at).HasBranchOffset() && !operands_.contains(at)) AddBranch(at);
      if (IsGetPc(program_.op(at)) && !AddAddress(at)) CheckStaysInSection(at);
    }
    if (const std::optional<uint32_t> at = FindStoredDistance(code_, operands_))
      Refuse(*at,
             "an address is made with a distance that is stored in data, which would be wrong once the code is linked "
             "again");
    return std::move(operands_);
  }

 private:
  [[noreturn]] void Refuse(uint32_t at, std::string_view what) const {
    throw StatementError(fmt::format("cannot be written as assembly: at {}, {}", PlaceName(program_, at), what));
  }

  void AddBranch(uint32_t at) {
    ImageOffset target = code_.PlaceOf(at);
    target.offset += program_.instructions[at].OffsetTarget() - program_.instructions[at].address;
    if (code_.IsBoundary(target)) operands_[at].text = names_.LabelAt(target);
  }

  // Which operand is the literal that follows the first word; nothing if that is not how it is laid out.
  std::optional<int> LiteralOperand(uint32_t at) const {
    constexpr uint8_t kFirstLiteralCode = 254;
    const Operation& op = program_.op(at);
    const bool has_form = (op.IsSalu() && !op.Find(Role::kDestination).empty()) || op.Is(Special::kVectorMove);
    if (!has_form || op.size == 4) return std::nullopt;
    if (static_cast<uint8_t>(code_.BytesOf(at)[0]) >= kFirstLiteralCode) return 1;
    return op.IsSalu() && static_cast<uint8_t>(code_.BytesOf(at)[1]) >= kFirstLiteralCode ? std::optional(2)
                                                                                          : std::nullopt;
  }

  int64_t Literal(uint32_t at) const {
    const std::string_view bytes = code_.BytesOf(at).substr(4);
    return bytes.size() == 4 ? static_cast<int32_t>(FromLittleEndian(bytes))
                             : static_cast<int64_t>(FromLittleEndian(bytes));
  }

  int64_t Distance(uint32_t get_pc, uint32_t literal) const {
    return static_cast<int64_t>(code_.PlaceOf(literal).offset + 4 - code_.PlaceAfter(get_pc).offset);
  }

  // A relocation may count from the start of a section. Code moves, so there it needs the label of what it means.
  void AddRelocated(ImageOffset field, ImageReference reference) {
    const uint32_t at = code_.InstructionFrom({field.section, field.offset + 1}) - 1;
    if (at >= code_.size() || code_.PlaceAfter(at) <= field)
      throw StatementError("cannot be written as assembly: data among its code has a relocation");
    const bool is_branch = program_.op(at).HasBranchOffset() && reference.size == 2;
    const std::optional<int> index = is_branch ? SymbolicOperand::kLast : LiteralOperand(at);
    // One type of relocation serves @gotpcrel in a literal of either width.
    const uint64_t room = code_.PlaceAfter(at).offset - field.offset;
    const bool is_literal = room == reference.size || (reference.modifier == "@gotpcrel" && room == sizeof(uint32_t));
    if (!index || image_.is_linked || (!is_branch && !is_literal))
      Refuse(at, "a relocation is in no operand that can be written with a symbol");
    if (reference.symbol.empty() && image_.sections[reference.place.section].is_code) {
      int64_t bias = 0;
      for (uint32_t back = 1; reference.is_relative && !is_branch && bias == 0; ++back) {
        if (back > std::min(at, kLongestSequence)) Refuse(at, "an address is relative to no s_getpc");
        if (IsGetPc(program_.op(at - back))) bias = Distance(at - back, at);
      }
      reference.place.offset += static_cast<uint64_t>(std::exchange(reference.addend, bias) - bias);
      if (!code_.IsBoundary(reference.place)) Refuse(at, "an address leads into the middle of an instruction");
    }
    operands_[at] = {*index, names_.Spell(reference)};
    if (!is_branch) NoteTarget(at, reference);
  }

  void NoteTarget(uint32_t at, const ImageReference& reference) {
    SymbolicOperand& operand = operands_[at];
    operand.is_indirect = reference.modifier.starts_with("@gotpcrel");
    if (reference.is_external) return;
    operand.target = reference.place;
    // The addend of a section's symbol is an offset in it, and a few bytes for the way from the s_getpc.
    const bool is_local = reference.symbol.empty() && !image_.sections[reference.place.section].is_code;
    if (is_local) operand.target->offset += static_cast<uint64_t>(reference.addend);
  }

  // The first after an s_getpc that `wanted` holds for.
  template <typename Wanted>
  std::optional<uint32_t> Find(uint32_t get_pc, const Wanted& wanted) const {
    for (uint32_t at = program_.Following(get_pc); at <= get_pc + kLongestSequence; at = program_.Following(at)) {
      const Operation& op = program_.op(at);
      if (op.flow != Flow::kNext || program_.instructions[at].is_target) break;
      if (wanted(op)) return at;
    }
    return std::nullopt;
  }

  // Returns whether the distance has been written with a symbol.
  bool AddAddress(uint32_t get_pc) {
    const RegisterRange pair = program_.op(get_pc).Find(Role::kDestination);
    const RegisterRange low_half = Registers(pair.first);
    const std::optional<uint32_t> low =
        Find(get_pc, [&](const Operation& op) { return op.Reads(low_half) || op.Writes(low_half); });
    if (low && operands_.contains(*low)) return true;
    if (!low || program_.op(*low).action.function != ScalarFunction::kAdd || !program_.op(*low).Reads(low_half) ||
        !LiteralOperand(*low))
      return AddSeparateDistance(get_pc);
    const bool is_wide = program_.op(*low).action.wide;
    const std::optional<uint32_t> high = is_wide ? std::nullopt : Find(get_pc, [&](const Operation& op) {
      return op.action.function == ScalarFunction::kAddCarry && op.Reads(Registers(pair.first + 1));
    });
    if (is_wide ? program_.op(*low).size != 12 : !high || *high < *low) return false;
    const int64_t distance = Literal(*low);
    const bool has_high_literal = high && LiteralOperand(*high);
    if (high) {
      const auto& constants = program_.op(*high).constants;
      const std::optional<int64_t> carried = has_high_literal ? Literal(*high)
                                             : constants[1]   ? constants[1]
                                                              : constants[0];
      if (!carried || static_cast<int32_t>(*carried) != distance >> 32) return false;
    }
    const std::optional<ImageReference> target = TargetOf(get_pc, distance);
    if (!target) return false;
    const bool is_near = target->modifier == "@rel" && target->place.section == code_.PlaceOf(get_pc).section;
    if (!is_near && high && !has_high_literal) return false;
    const auto write = [&](uint32_t at, std::string_view part, std::string_view of_distance) {
      const std::string name = target->symbol.empty() ? names_.LabelAt(target->place) : SpellName(target->symbol);
      const std::string_view bits = is_wide && target->modifier != "@rel" ? "" : part;
      operands_[at] = {*LiteralOperand(at),
                       is_near && !is_wide
                           ? fmt::format("({}-{}){}", name, names_.LabelAt(code_.PlaceAfter(get_pc)), of_distance)
                           : fmt::format("{}{}{}{:+}", name, target->modifier, bits, Distance(get_pc, at))};
      NoteTarget(at, *target);
    };
    write(*low, is_wide ? "64" : "32@lo", "&4294967295");
    if (has_high_literal) write(*high, "32@hi", ">>32");
    return true;
  }

  std::optional<ImageReference> TargetOf(uint32_t get_pc, int64_t distance) const {
    ImageOffset place = code_.PlaceAfter(get_pc);
    place.offset += static_cast<uint64_t>(distance);
    if (code_.IsBoundary(place)) return ImageReference{"", place, 0, "@rel"};
    if (!image_.is_linked) return std::nullopt;
    const uint64_t address = image_.sections[place.section].address + place.offset;
    if (const auto slot = image_.offset_table.find(address); slot != image_.offset_table.end())
      return ImageReference{.symbol = slot->second.symbol,
                            .place = slot->second.place,
                            .modifier = "@gotpcrel",
                            .is_external = slot->second.is_external};
    const std::optional<ImageOffset> other = image_.PlaceOf(address);
    return other && code_.IsBoundary(*other) ? std::optional(ImageReference{"", *other, 0, "@rel"}) : std::nullopt;
  }

  // As Tensile writes a long jump: s_getpc, then `s_add_i32 s6, label, 4`, and s6 is added later.
  bool AddSeparateDistance(uint32_t get_pc) {
    const std::optional<uint32_t> sum = Find(get_pc, [](const Operation& op) {
      return op.action.function == ScalarFunction::kAdd && op.constants[0] && op.constants[1] && op.size == 8;
    });
    if (!sum || operands_.contains(*sum)) return sum.has_value();
    const std::optional<int> index = LiteralOperand(*sum);
    const int64_t rest = *program_.op(*sum).constants[index == 1 ? 1 : 0];
    const ImageOffset from = code_.PlaceAfter(get_pc);
    const ImageOffset target = {from.section, from.offset + static_cast<uint64_t>(Literal(*sum) + rest)};
    const auto [first, last] = made_.equal_range(get_pc);
    const auto leads_there = [&](const auto& made) {
      return static_cast<uint32_t>(made.second.address) == target.offset;
    };
    if (!index || !code_.IsBoundary(target) || std::none_of(first, last, leads_there)) return false;
    operands_[*sum] = {*index,
                       fmt::format("{}-{}{}", names_.LabelAt(target), names_.LabelAt(from), SpellAddend(-rest))};
    return true;
  }

  bool HasData() const {
    uint64_t bytes = 0;
    for (const ImageSection& section : image_.sections)
      bytes += section.is_code || section.type == "@note" ? 0 : section.size;
    return bytes > kDescriptorBytes * program_.link->descriptors.size();
  }

  void CheckStaysInSection(uint32_t get_pc) const {
    const uint64_t size = image_.sections[code_.PlaceOf(get_pc).section].size;
    const auto [first, last] = made_.equal_range(get_pc);
    for (auto made = first; made != last; ++made) {
      if (static_cast<uint32_t>(made->second.address) > size)
        Refuse(get_pc, "s_getpc makes an address outside the code, in a way that cannot be written with a symbol");
      if (made->second.is_open && HasData())
        Refuse(get_pc, "s_getpc makes an address that is not known, and that may be of the object's data");
    }
  }

  const Code& code_;
  const Program& program_;
  const ObjectImage& image_;
  Names& names_;
  std::multimap<uint32_t, PcAddress> made_;  // By their s_getpc.
  std::map<uint32_t, SymbolicOperand> operands_;
};

}  // namespace

std::map<uint32_t, SymbolicOperand> SymbolicOperands(const Code& code, Names& names) {
  return OperandFinder(code, names).Run();
}

}  // namespace wavecnt::inline disassembly

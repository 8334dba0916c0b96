// A kernel's arguments, from its metadata and from its code, and what --arg and --buffer give them.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "analysis/argument_uses.h"
#include "analysis/arguments.h"
#include "driver/run/buffer_data.h"

namespace wavecnt::inline driver {

struct KernelParameter {
  enum class Kind : uint8_t { kScalar, kFloat, kPointer };

  uint32_t offset = 0;
  uint32_t size = 0;
  Kind kind = Kind::kScalar;
  std::string key;        // What an option calls it: its name if no other has that, or else its offset.
  std::string type = {};  // As it is stated, if it is.
  bool is_stated = false;
  bool is_idle = false;  // A pointer with no name and no use that shows, as those that Triton adds for scratch are.

  bool is_pointer() const { return kind == Kind::kPointer; }
  bool Overlaps(uint32_t first, uint32_t bytes) const { return offset < first + bytes && first < offset + size; }
};

struct GivenBuffer {
  KernelParameter pointer;
  BufferSetting setting;
};

struct GivenArguments {
  ArgumentBytes bytes;
  std::set<uint32_t> positive_words;  // The offsets of those that were given in decimal, with no minus sign.
  std::vector<GivenBuffer> buffers;
  std::vector<KernelParameter> missing;
};

// All of it throws StatementError.
class KernelSignature {
 public:
  KernelSignature(const Program& program, const Function& kernel);

  // In the order of their offsets, without padding and what the runtime fills in.
  const std::vector<KernelParameter>& parameters() const { return parameters_; }

  // Where the last of the author's arguments in the metadata ends.
  uint32_t stated_bytes() const { return stated_bytes_; }

  // An `arg.NAME=` annotation counts unless a setting overrules it.
  GivenArguments Bind(const std::vector<ArgumentSetting>& scalars, const std::vector<BufferSetting>& buffers) const;

  // Without those that Bind would refuse, which may be meant for another kernel.
  std::vector<ArgumentSetting> Fitting(std::vector<ArgumentSetting> scalars) const;

  // Of an argument that is given by name or by offset. `option` opens a message.
  uint32_t OffsetOf(const std::string& name, const std::string& option) const;

 private:
  void AddStatedParameters();
  void AddUsedWords();
  const KernelArgument* StatedAround(uint32_t offset) const;
  KernelParameter PointerFor(const BufferSetting& setting) const;
  bool WouldSpanFields(const std::string& name, uint32_t offset) const;
  void PlaceScalars(std::vector<ArgumentSetting> settings, ArgumentBytes& bytes) const;
  std::string Listing() const;

  const Program& program_;
  const Function& kernel_;
  const KernelMetadata* metadata_;
  ArgumentUses uses_;
  std::vector<KernelParameter> parameters_;
  uint32_t stated_bytes_ = 0;
};

// Throws InputError or StatementError, also if the data's type contradicts the pointer's.
BufferData LoadGivenBuffer(const GivenBuffer& given, BufferLoader& loader);

}  // namespace wavecnt::inline driver

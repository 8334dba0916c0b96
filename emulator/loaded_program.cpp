#include "emulator/loaded_program.h"

#include <algorithm>
#include <utility>

#include "emulator/setup.h"

namespace wavecnt::inline emulator {

LoadedProgram::LoadedProgram(const Program& program)
    : program_(program), image_(std::make_shared<const CodeImage>(program, LaunchSetup::kCodeAddress)) {}

LoadedProgram::Decoding& LoadedProgram::DecodingOf(const Function& kernel) {
  std::optional<Decoding>& decoding = decodings_[kernel.memory_ordered() ? 1 : 0];
  return decoding ? *decoding : decoding.emplace(program_, *image_, kernel.memory_ordered());
}

std::span<uint8_t> LoadedProgram::FreshBytes(size_t first_writable) {
  const size_t first = std::exchange(first_stale_, first_writable);
  bytes_.resize(image_->bytes().size());
  std::ranges::copy(std::string_view(image_->bytes()).substr(first), bytes_.data() + first);
  return bytes_;
}

}  // namespace wavecnt::inline emulator

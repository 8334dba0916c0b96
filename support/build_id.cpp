#include "support/build_id.h"

#include <link.h>

#include <algorithm>
#include <span>

namespace wavecnt::inline support {
namespace {

using Segment = ElfW(Phdr);
using Note = ElfW(Nhdr);

std::string_view BuildIdIn(const Segment& notes, const char* bytes) {
  const auto padded = [&](size_t size) { return (size + notes.p_align - 1) & ~(notes.p_align - 1); };
  for (size_t at = 0; at < notes.p_memsz;) {
    const auto* note = reinterpret_cast<const Note*>(bytes + at);
    at += padded(sizeof(Note) + note->n_namesz);
    if (note->n_type == NT_GNU_BUILD_ID) return {bytes + at, note->n_descsz};
    at += padded(note->n_descsz);
  }
  return {};
}

int ReadIfOwnModule(dl_phdr_info* module, size_t /*size*/, void* result) {
  const std::span segments(module->dlpi_phdr, module->dlpi_phnum);
  const uintptr_t own = reinterpret_cast<uintptr_t>(&BuildId) - module->dlpi_addr;
  const auto holds_own = [&](const Segment& one) { return one.p_type == PT_LOAD && own - one.p_vaddr < one.p_memsz; };
  if (std::ranges::none_of(segments, holds_own)) return 0;
  auto& id = *static_cast<std::string_view*>(result);
  for (const Segment& segment : segments) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers.
    const auto* bytes = reinterpret_cast<const char*>(module->dlpi_addr + segment.p_vaddr);
    if (segment.p_type == PT_NOTE && id.empty()) id = BuildIdIn(segment, bytes);
  }
  return 1;
}

}  // namespace

std::string_view BuildId() {
  std::string_view id;
  dl_iterate_phdr(ReadIfOwnModule, &id);
  return id;
}

}  // namespace wavecnt::inline support

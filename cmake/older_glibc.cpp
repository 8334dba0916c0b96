// GCC's unwinder finds the tables of a function with _dl_find_object, which RHEL 9's glibc 2.34 lacks. It is the only
// such symbol that the product would need, so the linker puts this in its place.
#include <dlfcn.h>
#include <link.h>

#include <cstdint>
#include <span>

#if __GLIBC_PREREQ(2, 35)
namespace {

struct Search {
  uintptr_t address = 0;
  uintptr_t tables = 0;
};

int SearchObject(dl_phdr_info* object, size_t /*size*/, void* data) {
  auto& search = *static_cast<Search*>(data);
  bool holds_address = false;
  search.tables = 0;
  for (const ElfW(Phdr) & segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
    if (segment.p_type == PT_LOAD && search.address - start < segment.p_memsz) holds_address = true;
    if (segment.p_type == PT_GNU_EH_FRAME) search.tables = start;
  }
  return holds_address ? 1 : 0;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming, performance-no-int-to-ptr): the linker's
// name.
extern "C" int __wrap__dl_find_object(void* address, dl_find_object* result) {
  Search search = {reinterpret_cast<uintptr_t>(address)};
  if (dl_iterate_phdr(SearchObject, &search) == 0) return -1;
  *result = {};
  result->dlfo_eh_frame = reinterpret_cast<void*>(search.tables);
  return 0;
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming, performance-no-int-to-ptr)
#endif

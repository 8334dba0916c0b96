#include "kernel/bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdint>

#include "kernel/binary/containers.h"
#include "kernel/source.h"

namespace wavecnt::inline kernel {
namespace {

constexpr off_t kSmallestMapped = off_t{1} << 17;

// Text is copied as it is decoded, so nothing is gained by mapping it.
Bytes MapIfLargeBinary(const std::string& path) {
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size < kSmallestMapped) return {};
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  const auto size = static_cast<size_t>(status.st_size);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  close(descriptor);
  if (start == MAP_FAILED) return {};
  const Bytes mapped(std::shared_ptr<void>(start, [size](void* mapping) { munmap(mapping, size); }),
                     {static_cast<const char*>(start), size});
  return IsBinary(mapped.view()) ? mapped : Bytes();
}

}  // namespace

Bytes::Bytes(std::string bytes) {
  const auto owned = std::make_shared<const std::string>(std::move(bytes));
  view_ = *owned;
  owner_ = owned;
}

Bytes Bytes::OfFile(const std::string& path) {
  Bytes bytes = path == "-" ? Bytes() : MapIfLargeBinary(path);
  if (bytes.view_.empty()) return ReadFileBytes(path);
  bytes.mapped_ = true;
  return bytes;
}

Bytes Bytes::Part(std::string_view part) const {
  Bytes bytes = *this;
  bytes.view_ = part;
  return bytes;
}

void Bytes::Release() const {
  if (!mapped_) return;
  const size_t into_page = reinterpret_cast<uintptr_t>(view_.data()) % static_cast<size_t>(sysconf(_SC_PAGESIZE));
  madvise(const_cast<char*>(view_.data() - into_page), view_.size() + into_page, MADV_DONTNEED);
}

}  // namespace wavecnt::inline kernel

#include "kernel/binary/zip.h"

#include <minizip/unzip.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "kernel/binary/containers.h"
#include "kernel/binary/elf.h"
#include "kernel/file_names.h"

namespace wavecnt::inline kernel {
namespace {

constexpr uint64_t kMaxMemberBytes = uint64_t{4} << 30;

// minizip, over bytes in memory. It has a present member, so each thread needs one of its own.
class Zip {
 public:
  explicit Zip(std::string_view bytes) : bytes_(bytes) {
    zlib_filefunc64_def functions = {};
    functions.opaque = this;
    functions.zopen64_file = [](void* self, const void*, int) { return self; };
    functions.zread_file = [](void* self, void*, void* into, uLong size) { return Of(self).Copy(into, size); };
    functions.ztell64_file = [](void* self, void*) -> ZPOS64_T { return Of(self).at_; };
    functions.zseek64_file = [](void* self, void*, ZPOS64_T offset, int origin) {
      return Of(self).Seek(offset, origin);
    };
    functions.zclose_file = functions.zerror_file = [](void*, void*) { return 0; };
    file_ = unzOpen2_64("", &functions);
    if (file_ == nullptr) throw StatementError("is cut short or damaged: it has no list of its members");
  }
  Zip(const Zip&) = delete;
  Zip& operator=(const Zip&) = delete;
  ~Zip() { unzClose(file_); }

  unzFile file() const { return file_; }

  // Of the present member, once it is open. Returns whether it has that many bytes.
  bool Read(char* into, uint64_t size) const {
    for (uint64_t done = 0; done < size;) {
      const int count =
          unzReadCurrentFile(file_, into + done, static_cast<unsigned>(std::min<uint64_t>(size - done, 1 << 30)));
      if (count <= 0) return false;
      done += static_cast<uint64_t>(count);
    }
    return true;
  }

 private:
  static Zip& Of(void* self) { return *static_cast<Zip*>(self); }

  uLong Copy(void* into, uLong size) {
    const size_t count = bytes_.copy(static_cast<char*>(into), size, at_);
    at_ += count;
    return count;
  }

  long Seek(uint64_t offset, int origin) {
    const uint64_t base = origin == ZLIB_FILEFUNC_SEEK_SET ? 0 : origin == ZLIB_FILEFUNC_SEEK_CUR ? at_ : bytes_.size();
    if (offset > bytes_.size() - base) return -1;
    at_ = base + offset;
    return 0;
  }

  std::string_view bytes_;
  uint64_t at_ = 0;
  unzFile file_ = nullptr;
};

Bytes Extract(const Bytes& archive, const unz64_file_pos& place, uint64_t size) {
  if (size > kMaxMemberBytes) throw StatementError("has a member that decompresses past the limit of 4 GiB");
  const Zip zip(archive.view());
  // Left unset, so that a size that lies touches no memory.
  const std::shared_ptr<char[]> buffer(new char[size]);
  if (unzGoToFilePos64(zip.file(), &place) != UNZ_OK || unzOpenCurrentFile(zip.file()) != UNZ_OK ||
      !zip.Read(buffer.get(), size) || unzCloseCurrentFile(zip.file()) != UNZ_OK) {
    throw StatementError("is damaged: a member does not decompress to its size and checksum");
  }
  return {buffer, {buffer.get(), size}};
}

// A member that cannot be opened may hold GPU code. Its error is put off until it is inflated, so that the other
// members are still checked.
Packed Unopened(const Bytes& archive, const std::string& name, const unz_file_info64& info) {
  const bool is_known = info.compression_method == 0 || info.compression_method == Z_DEFLATED;
  const char* problem = (info.flag & 1) != 0 ? "has a member that is encrypted"
                        : is_known           ? "is damaged: a member cannot be read"
                                             : "has a member that is compressed with another method than deflate";
  return {archive.Part(archive.view().substr(0, 0)), name, [problem]() -> Bytes { throw StatementError(problem); }};
}

// Returns how many bytes of the archive it takes.
uint64_t AddPresentMember(const Bytes& archive, const Zip& zip, Packing& packing) {
  unz_file_info64 info = {};
  unz64_file_pos place = {};
  std::array<char, 1024> written = {};
  if (unzGetCurrentFileInfo64(zip.file(), &info, written.data(), written.size() - 1, nullptr, 0, nullptr, 0) !=
          UNZ_OK ||
      unzGetFilePos64(zip.file(), &place) != UNZ_OK) {
    throw StatementError("is damaged: its list of members cannot be read");
  }
  std::string name = written.data();
  std::ranges::replace(name, '\\', '/');  // As some of Windows' tools write it.
  if (IsNamedAsMacAttributes(name)) return 0;
  const uint64_t size = info.uncompressed_size;
  std::string start(std::min<uint64_t>(size, 64), '\0');
  const bool opens =
      (info.flag & 1) == 0 && info.compression_method != Z_BZIP2ED && unzOpenCurrentFile(zip.file()) == UNZ_OK;
  const uint64_t offset = unzGetCurrentFileZStreamPos64(zip.file());
  if (!opens || !zip.Read(start.data(), start.size())) {
    packing.parts.push_back(Unopened(archive, name, info));
    return 0;
  }
  const Bytes stored = archive.Part(Slice(archive.view(), offset, info.compressed_size, "a member"));
  const bool is_binary = IsZip(start) ? IsNamedAsWheel(name) : IsBinary(start) && !IsThinArchive(start);
  const Packed member = {stored, name, [=] { return Extract(archive, place, size); }, size, "", !is_binary};
  if (!is_binary) packing.texts.push_back(member);
  if (is_binary || IsNamedAsAssembly(name)) {
    packing.parts.push_back(member);
  } else if (IsNamedAsGpuBinary(name) || name.ends_with(".aks2")) {  // AOTriton's archives.
    packing.unread.push_back(name);
  }
  return stored.view().size();
}

}  // namespace

void AddZipMembers(const Bytes& archive, Packing& packing) {
  const Zip zip(archive.view());
  unz_global_info64 whole = {};
  unzGetGlobalInfo64(zip.file(), &whole);
  uint64_t stored = 0;
  int status = whole.number_entry == 0 ? UNZ_END_OF_LIST_OF_FILE : unzGoToFirstFile(zip.file());
  uint64_t count = 0;
  for (; status == UNZ_OK; status = unzGoToNextFile(zip.file()), ++count) {
    stored += AddPresentMember(archive, zip, packing);
    if (stored > archive.view().size()) throw StatementError("is damaged: its members overlap");
  }
  if (count < whole.number_entry) throw StatementError("is damaged: its list of members cannot be read");
}

}  // namespace wavecnt::inline kernel

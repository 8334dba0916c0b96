#include "kernel/binary/containers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/Archive.h>
#include <llvm/Support/Compression.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <set>

#include "kernel/binary/elf.h"
#include "kernel/binary/kpack.h"
#include "kernel/binary/zip.h"
#include "kernel/file_names.h"

namespace wavecnt::inline kernel {
namespace {

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kCompressedMagic = "CCOB";
constexpr std::string_view kImageMagic = "\x10\xff\x10\xad";
constexpr std::string_view kArchiveMagic = "!<arch>\n";
constexpr int kDeepestNesting = 6;

// Text may open with these four letters too, but never with a NUL in the version after them.
bool IsCompressed(std::string_view bytes) {
  return bytes.starts_with(kCompressedMagic) && bytes.size() > 5 && bytes[5] == '\0';
}

// As "hipv4-amdgcn-amd-amdhsa--gfx942", or with the newer triple "amdgpu9.42-amd-amdhsa".
bool IsGpuEntry(llvm::StringRef id) { return id.contains("-amdgcn-") || id.contains("-amdgpu"); }

struct CompressedBundle {
  explicit CompressedBundle(std::string_view bytes) {
    constexpr std::string_view kWhat = "a compressed bundle";
    const auto version = NumberAt<uint16_t>(bytes, 4, kWhat);
    const auto method = NumberAt<uint16_t>(bytes, 6, kWhat);
    if (version < 1 || version > 3 || method > 1) {
      throw StatementError(fmt::format(
          "has a compressed bundle of version {} and method {}; versions 1 to 3, with zlib or zstd, are read", version,
          method));
    }
    is_zstd = method == 1;
    const uint64_t width = version == 3 ? 8 : 4;
    const auto size_at = [&](uint64_t offset) {
      return version == 3 ? NumberAt<uint64_t>(bytes, offset, kWhat) : NumberAt<uint32_t>(bytes, offset, kWhat);
    };
    const uint64_t header = version == 1 ? 20 : 16 + 2 * width;
    size = size_at(version == 1 ? 8 : 8 + width);
    const uint64_t total = version == 1 ? bytes.size() : size_at(8);
    data = Slice(bytes, header, total - header, kWhat);
    if (version == 1) data = data.substr(0, LengthWithoutSize());
    whole = bytes.substr(0, header + data.size());
  }

  // Version 1 does not say where it ends. A zlib stream may be followed by anything.
  size_t LengthWithoutSize() const {
    if (!is_zstd) return data.find(std::string_view("CCOB\1\0\0\0", 8));
    const size_t length = ZSTD_findFrameCompressedSize(data.data(), data.size());
    if (ZSTD_isError(length) != 0) throw StatementError("is cut short or damaged: a compressed bundle does not end");
    return length;
  }

  Bytes Decompress() const {
    Bytes bundle = Inflate(data, is_zstd, size);
    if (!bundle.view().starts_with(kBundleMagic))
      throw StatementError("is damaged: a compressed bundle does not hold what its header says");
    return bundle;
  }

  std::string_view whole;
  std::string_view data;
  uint64_t size = 0;  // Once decompressed.
  bool is_zstd = false;
};

class Unpacker {
 public:
  explicit Unpacker(const Bytes& binary) : binary_(binary) {}

  Packing Run() {
    Add(binary_.view(), 0);
    // Texts go first, since notes about the whole input are attached to its last code object.
    std::vector<Packed> ordered;
    for (const bool is_text : {true, false}) {
      std::ranges::copy_if(packing_.parts, std::back_inserter(ordered),
                           [&](const Packed& part) { return part.is_text == is_text; });
    }
    packing_.parts = std::move(ordered);
    return std::move(packing_);
  }

 private:
  // The linker lays bundles one after another, with zeros between them.
  void Add(std::string_view bytes, int depth) {
    // Parts that overlap could make a small file stand for any amount of work.
    seen_[static_cast<size_t>(depth)] += std::max<size_t>(bytes.size(), 1);
    if (depth == kDeepestNesting || seen_[static_cast<size_t>(depth)] > binary_.view().size()) {
      throw StatementError("is damaged: its parts overlap, or nest too deeply");
    }
    for (bool first = true; !bytes.empty(); first = false) {
      const uint64_t length = AddOne(bytes, depth + 1);
      if (length == 0 && !first) throw StatementError("is damaged: what follows a bundle is not a bundle");
      if (length == 0) return;
      bytes.remove_prefix(std::min(bytes.size(), bytes.find_first_not_of('\0', length)));
    }
  }

  // Returns how many bytes it took, or 0 if they are of no known kind.
  uint64_t AddOne(std::string_view bytes, int depth) {
    if (bytes.starts_with(kBundleMagic)) return AddBundle(bytes, depth);
    if (bytes.starts_with(kImageMagic)) return AddImage(bytes, depth);
    if (IsCompressed(bytes)) {
      const CompressedBundle bundle(bytes);
      packing_.parts.push_back(
          {binary_.Part(bundle.whole), member_, [bundle] { return bundle.Decompress(); }, bundle.size});
      return bundle.whole.size();
    }
    if (IsElf(bytes)) {
      AddElf(bytes, depth);
    } else if (bytes.starts_with(kArchiveMagic)) {
      AddArchive(bytes, depth);
    } else if (IsKpack(bytes)) {
      AddKpackEntries(binary_.Part(bytes), "", packing_);
    } else if (IsZip(bytes)) {
      AddZipMembers(binary_.Part(bytes), packing_);
    } else {
      packing_.has_bitcode = packing_.has_bitcode || IsBitcode(bytes);
      return 0;
    }
    return bytes.size();
  }

  uint64_t AddBundle(std::string_view bytes, int depth) {
    constexpr std::string_view kWhat = "an entry of an offload bundle";
    uint64_t at = kBundleMagic.size() + 8;
    uint64_t end = at;
    for (auto left = NumberAt<uint64_t>(bytes, kBundleMagic.size(), kWhat); left > 0; --left) {
      const auto offset = NumberAt<uint64_t>(bytes, at, kWhat);
      const auto size = NumberAt<uint64_t>(bytes, at + 8, kWhat);
      const std::string_view id = Slice(bytes, at + 24, NumberAt<uint64_t>(bytes, at + 16, kWhat), kWhat);
      at += 24 + id.size();
      end = std::max(end, at);
      if (size == 0) continue;
      const std::string_view entry = Slice(bytes, offset, size, kWhat);
      end = std::max(end, offset + size);
      if (!IsGpuEntry(id)) continue;
      if (!IsBinary(entry) && !IsBitcode(entry)) {
        throw StatementError(fmt::format("is damaged: its entry {} is no code object", id.substr(0, 100)));
      }
      Add(entry, depth);
    }
    return end;
  }

  // What clang's offload packager writes: a header, and entries that give the images' places. Version 1 has one entry,
  // and its size where version 2 has their number.
  uint64_t AddImage(std::string_view bytes, int depth) {
    constexpr std::string_view kWhat = "an offload image";
    constexpr uint64_t kEntryBytes = 40;
    const auto version = NumberAt<uint32_t>(bytes, 4, kWhat);
    if (version < 1 || version > 2)
      throw StatementError(fmt::format("has an offload image of version {}; versions 1 and 2 are read", version));
    bytes = Slice(bytes, 0, NumberAt<uint64_t>(bytes, 8, kWhat), kWhat);
    auto at = NumberAt<uint64_t>(bytes, 16, kWhat);
    std::set<const char*> added;
    for (uint64_t left = version == 1 ? 1 : NumberAt<uint64_t>(bytes, 24, kWhat); left > 0; --left, at += kEntryBytes) {
      const std::string_view entry = Slice(bytes, at, kEntryBytes, kWhat);
      const auto size = NumberAt<uint64_t>(entry, 32, kWhat);
      if (size == 0) continue;
      const std::string_view image = Slice(bytes, NumberAt<uint64_t>(entry, 24, kWhat), size, kWhat);
      constexpr uint16_t kObjectImage = 1;
      if (NumberAt<uint16_t>(entry, 0, kWhat) == kObjectImage && !IsBinary(image) && !IsBitcode(image))
        packing_.unread.emplace_back("an offload image");
      if (added.insert(image.data()).second) Add(image, depth);
    }
    return bytes.size();
  }

  void AddElf(std::string_view bytes, int depth) {
    const Elf::Elf_Ehdr& header = Require(Elf::create(bytes)).getHeader();
    if (header.getFileClass() != llvm::ELF::ELFCLASS64 || header.getDataEncoding() != llvm::ELF::ELFDATA2LSB) return;
    if (header.e_machine == llvm::ELF::EM_AMDGPU) {
      packing_.parts.push_back({binary_.Part(bytes), member_});
      packing_.is_object = depth == 1;
      return;
    }
    const Elf elf = Require(Elf::create(bytes));
    const Elf::Elf_Shdr_Range sections = Require(elf.sections());
    const llvm::StringRef names = Require(elf.getSectionStringTable(sections));
    // Once the code has been moved out, whatever is left of the fat binary means nothing.
    for (const Elf::Elf_Shdr& section : sections) {
      if (std::string_view(Require(elf.getSectionName(section, names))) != kKpackSection) continue;
      // A file of debug information has the section's name only.
      if (section.sh_type != llvm::ELF::SHT_NOBITS)
        packing_.references.push_back(ReadKpackReference(Contents(elf, section)));
      return;
    }
    for (const Elf::Elf_Shdr& section : sections) {
      const llvm::StringRef name = Require(elf.getSectionName(section, names));
      if (name == ".hip_fatbin" || name == ".llvm.offloading" || (name.starts_with(kBundleMagic) && IsGpuEntry(name))) {
        Add(Contents(elf, section), depth);
      }
    }
  }

  void AddArchive(std::string_view bytes, int depth) {
    const auto archive = Require(llvm::object::Archive::create(llvm::MemoryBufferRef(bytes, "")));
    std::vector<llvm::object::Archive::Child> children;
    llvm::Error error = llvm::Error::success();
    for (const llvm::object::Archive::Child& child : archive->children(error)) children.push_back(child);
    Require(std::move(error));
    for (const llvm::object::Archive::Child& child : children) {
      member_ = Require(child.getName()).take_front(255);
      const std::string_view member = Require(child.getBuffer());
      const std::string_view content =
          Slice(bytes, static_cast<uint64_t>(member.data() - bytes.data()), member.size(), "a member");
      if (IsNamedAsMacAttributes(member_)) continue;
      Add(content, depth);
      if (IsBinary(content)) continue;
      const Bytes text = binary_.Part(content);
      packing_.texts.push_back({text, member_, [text] { return Bytes(text); }, content.size(), "", true});
      if (IsNamedAsAssembly(member_)) packing_.parts.push_back(packing_.texts.back());
    }
  }

  const Bytes& binary_;
  std::string member_;
  Packing packing_;
  std::array<uint64_t, kDeepestNesting + 1> seen_ = {};  // Bytes, at each depth.
};

}  // namespace

bool IsBinary(std::string_view bytes) {
  return IsElf(bytes) || bytes.starts_with(kBundleMagic) || IsCompressed(bytes) || bytes.starts_with(kImageMagic) ||
         bytes.starts_with(kArchiveMagic) || IsThinArchive(bytes) || IsKpack(bytes) || IsZip(bytes);
}

Packing Unpack(const Bytes& binary) { return Unpacker(binary).Run(); }

Bytes InflateUpTo(std::string_view data, bool is_zstd, uint64_t size) {
  if (size > kMaxDecompressedBytes) throw StatementError("has a part that decompresses past the limit of 2 GiB");
  // Left unset, so that a size that lies touches no memory.
  const std::shared_ptr<uint8_t[]> buffer(new uint8_t[size]);
  size_t written = size;
  const llvm::ArrayRef<uint8_t> input = llvm::arrayRefFromStringRef(data);
  Require(is_zstd ? llvm::compression::zstd::decompress(input, buffer.get(), written)
                  : llvm::compression::zlib::decompress(input, buffer.get(), written));
  return {buffer, {reinterpret_cast<const char*>(buffer.get()), written}};
}

Bytes Inflate(std::string_view data, bool is_zstd, uint64_t size) {
  Bytes whole = InflateUpTo(data, is_zstd, size);
  if (whole.view().size() != size)
    throw StatementError("is damaged: a compressed part is not as large as its header says");
  return whole;
}

}  // namespace wavecnt::inline kernel

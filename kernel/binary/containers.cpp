#include "kernel/binary/containers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/Archive.h>
#include <llvm/Support/Compression.h>
#include <zstd.h>

#include "kernel/binary/elf.h"

namespace wavecnt {
namespace {

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kCompressedMagic = "CCOB";
constexpr std::string_view kImageMagic = "\x10\xff\x10\xad";
constexpr std::string_view kArchiveMagic = "!<arch>\n";
constexpr std::string_view kBitcodeMagic = "BC\xc0\xde";
constexpr int kDeepestNesting = 6;

// Text may open with these four letters too, but never with a NUL in the version after them.
bool IsCompressed(std::string_view bytes) {
  return bytes.starts_with(kCompressedMagic) && bytes.size() > 5 && bytes[5] == '\0';
}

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

  std::string_view whole;
  std::string_view data;
  uint64_t size = 0;  // Once decompressed.
  bool is_zstd = false;
};

class Unpacker {
 public:
  Unpacker(const Bytes& binary, std::string member) : binary_(binary), member_(std::move(member)) {}

  Packing Run() {
    Add(binary_.view(), 0);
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
      packing_.parts.push_back({binary_.Part(CompressedBundle(bytes).whole), member_, true});
      return packing_.parts.back().bytes.view().size();
    }
    if (IsElf(bytes)) {
      AddElf(bytes, depth);
    } else if (bytes.starts_with(kArchiveMagic)) {
      AddArchive(bytes, depth);
    } else {
      packing_.has_bitcode = packing_.has_bitcode || bytes.starts_with(kBitcodeMagic);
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
      if (id.find("-amdgcn-") == std::string_view::npos) continue;
      if (!IsBinary(entry) && !entry.starts_with(kBitcodeMagic)) {
        throw StatementError(fmt::format("is damaged: its entry {} is no code object", id.substr(0, 100)));
      }
      Add(entry, depth);
    }
    return end;
  }

  // What clang's offload packager writes: a header, and one entry that gives the image's place.
  uint64_t AddImage(std::string_view bytes, int depth) {
    constexpr std::string_view kWhat = "an offload image";
    bytes = Slice(bytes, 0, NumberAt<uint64_t>(bytes, 8, kWhat), kWhat);
    const std::string_view entry = Slice(bytes, NumberAt<uint64_t>(bytes, 16, kWhat), 40, kWhat);
    Add(Slice(bytes, NumberAt<uint64_t>(entry, 24, kWhat), NumberAt<uint64_t>(entry, 32, kWhat), kWhat), depth);
    return bytes.size();
  }

  void AddElf(std::string_view bytes, int depth) {
    const Elf::Elf_Ehdr& header = Require(Elf::create(bytes)).getHeader();
    if (header.getFileClass() != llvm::ELF::ELFCLASS64 || header.getDataEncoding() != llvm::ELF::ELFDATA2LSB) return;
    if (header.e_machine == llvm::ELF::EM_AMDGPU) {
      packing_.parts.push_back({binary_.Part(bytes), member_});
      return;
    }
    const Elf elf = Require(Elf::create(bytes));
    const Elf::Elf_Shdr_Range sections = Require(elf.sections());
    const llvm::StringRef names = Require(elf.getSectionStringTable(sections));
    for (const Elf::Elf_Shdr& section : sections) {
      const llvm::StringRef name = Require(elf.getSectionName(section, names));
      if (name == ".hip_fatbin" || name == ".llvm.offloading" ||
          (name.starts_with(kBundleMagic) && name.contains("-amdgcn-"))) {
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
      Add(Slice(bytes, static_cast<uint64_t>(member.data() - bytes.data()), member.size(), "a member"), depth);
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
         bytes.starts_with(kArchiveMagic) || IsThinArchive(bytes);
}

Packing Unpack(const Bytes& binary) { return Unpacker(binary, "").Run(); }

Bytes Inflate(std::string_view data, bool is_zstd, uint64_t size) {
  if (size > kMaxDecompressedBytes) throw StatementError("has a part that decompresses past the limit of 2 GiB");
  // Left unset, so that a size that lies touches no memory.
  const std::shared_ptr<uint8_t[]> buffer(new uint8_t[size]);
  size_t written = size;
  const llvm::ArrayRef<uint8_t> input = llvm::arrayRefFromStringRef(data);
  Require(is_zstd ? llvm::compression::zstd::decompress(input, buffer.get(), written)
                  : llvm::compression::zlib::decompress(input, buffer.get(), written));
  if (written != size) throw StatementError("is damaged: a compressed part is not as large as its header says");
  return {buffer, {reinterpret_cast<const char*>(buffer.get()), size}};
}

Packing Decompress(const Packed& bundle) {
  const CompressedBundle compressed(bundle.bytes.view());
  const Bytes whole = Inflate(compressed.data, compressed.is_zstd, compressed.size);
  if (!whole.view().starts_with(kBundleMagic))
    throw StatementError("is damaged: a compressed bundle does not hold what its header says");
  Packing packing = Unpacker(whole, bundle.member).Run();
  if (std::ranges::any_of(packing.parts, &Packed::compressed))
    throw StatementError("has a bundle that is compressed twice");
  return packing;
}

}  // namespace wavecnt

// Assembly in an archive, read as it would be on disk. The C preprocessor includes only real files, so the members that
// it names are unpacked into a temporary folder.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "driver/members.h"
#include "kernel/binary/packing.h"

namespace wavecnt::inline driver {

class ArchivedText {
 public:
  using Inflater = std::function<Bytes(const Packed&)>;

  // Throws InputError or StatementError.
  ArchivedText(std::string archive, const Packed& member, const std::vector<Packed>& others, const Inflater& inflate);
  ArchivedText(const ArchivedText&) = delete;
  ArchivedText& operator=(const ArchivedText&) = delete;
  ~ArchivedText();

  const std::string& text() const { return file_.text; }
  // Its name does not say so, and a wheel may hold assembly for the host.
  bool IsForGpu() const;

  // As VisitText, with paths that lead through the archive. A failure is visited too.
  void Visit(const ReadOptions& options, Workers& workers, const MemberVisitor& visit);

 private:
  void Unpack();
  std::string Shown(std::string_view text) const;
  absl::StatusOr<std::vector<Program>> Shown(absl::StatusOr<std::vector<Program>> read) const;

  std::string archive_;
  std::string name_;
  SourceFile file_;
  std::map<std::string, Bytes> named_;  // The other members that it may need.
  std::filesystem::path folder_;        // Empty until they are unpacked.
};

// Whether it is the binary of a kernel whose text Triton has beside it.
bool IsTritonsSecondMember(const Packed& member, const std::vector<Packed>& others);

}  // namespace wavecnt::inline driver

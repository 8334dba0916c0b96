// The members of a text: all of it, or each part of a log.
#pragma once

#include <vector>

#include "driver/members.h"

namespace wavecnt::inline driver {

// As "is ...". Empty unless the file plainly stands in for the code that its name promises.
std::string_view WhyItIsNoCode(const std::string& path, std::string_view bytes);

// One program. Throws InputError, which is an UnreadGpuCode if its GPU is too new.
std::vector<Program> ReadWholeText(const SourceFile& file, const ReadOptions& options);

// As ForEachMember.
size_t VisitText(const SourceFile& file, const ReadOptions& options, Workers& workers, const MemberVisitor& visit,
                 const MemberRecall& recall = {});

}  // namespace wavecnt::inline driver

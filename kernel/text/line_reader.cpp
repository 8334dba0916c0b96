#include "kernel/text/line_reader.h"

#include "support/scan.h"

namespace wavecnt::inline kernel {

bool LineReader::Next(Line& line) {
  if (at_ >= text_.size()) return false;
  line = {};
  code_.clear();
  comment_.clear();
  bool joined = false;
  for (;;) {
    if (code_.empty()) {
      for (; at_ < text_.size() && IsSpace(text_[at_]); ++at_) ++line.indent;
      line.location = {.file = file_, .offset = static_cast<uint32_t>(at_), .line = line_};
    }
    const size_t begin = at_;
    if (!code_.empty() || !text_.substr(at_).starts_with('#')) at_ = CodeEnd(text_, at_);
    line.code = text_.substr(begin, at_ - begin);
    if (!text_.substr(at_).starts_with("/*")) break;
    if (!line.code.empty()) code_.append(line.code).push_back(' ');
    SkipBlockComment(line.location);
    joined = true;
  }
  line.comment = text_.substr(at_, LineEnd(text_, at_) - at_);
  at_ += line.comment.size();
  if (joined) {
    line.code = code_.append(line.code);
    line.comment = comment_.append(line.comment);
  }
  line.code = TrimRight(line.code);
  SkipLineEnd();
  return true;
}

bool LineReader::NextVerbatim(Line& line) {
  if (at_ >= text_.size()) return false;
  line = {.code = text_.substr(at_, LineEnd(text_, at_) - at_),
          .comment = {},
          .location = {.file = file_, .offset = static_cast<uint32_t>(at_), .line = line_}};
  at_ += line.code.size();
  SkipLineEnd();
  return true;
}

void LineReader::SkipLineEnd() {
  at_ += text_.substr(at_).starts_with("\r\n") ? 2 : 1;
  ++line_;
}

void LineReader::SkipBlockComment(SourceLocation location) {
  const size_t close = text_.find("*/", at_ + 2);
  if (close == std::string_view::npos) throw sources_->Error(location, "this /* comment is never closed");
  const std::string_view comment = text_.substr(at_, close + 2 - at_);
  comment_.append(comment);
  line_ += CountLineEnds(comment);
  at_ = close + 2;
}

}  // namespace wavecnt::inline kernel

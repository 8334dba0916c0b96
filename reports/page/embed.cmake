# The page's files are compiled in, so that the program needs nothing beside it. So are their hashes, by which the
# page's content security policy admits them. Each file is a literal of its own, since one may hold only 64 KiB.
set(page_code "")
function(wavecnt_embed name)
  list(TRANSFORM ARGN PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/page/")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  set(text "")
  set(literals "")
  foreach(path IN LISTS ARGN)
    file(READ "${path}" part)
    string(APPEND text "${part}")
    string(APPEND literals "R\"page(${part})page\",")
  endforeach()
  string(SHA256 hash "${text}")
  string(REGEX REPLACE "(..)" "\\\\x\\1" hash "${hash}")
  string(APPEND page_code "std::string Embedded${name}() { return absl::StrJoin(std::initializer_list<absl::string_view>{${literals}}, \"\"); }\n"
    "[[maybe_unused]] constexpr absl::string_view k${name}Hash(\"${hash}\", 32);\n")
  set(page_code "${page_code}" PARENT_SCOPE)
endfunction()

wavecnt_embed(Markup page.html)
wavecnt_embed(Style page.css)
wavecnt_embed(PlainMarkup diff.html)
wavecnt_embed(PlainStyle diff.css)
wavecnt_embed(Script elements.js kernel.js owners.js panel_parts.js findings.js comparison.js trace.js panels.js
  selection.js header.js selector.js scroller.js listing.js listing_map.js query.js search.js track.js timeline.js
  layout.js address.js main.js)
file(CONFIGURE OUTPUT page_files.inc @ONLY CONTENT "@page_code@")
target_include_directories(wavecnt_reports PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

#include "render/text.h"

namespace coppice {

std::vector<int> line_numbers(Span<const double> widths, double room, double gap) {
  std::vector<int> lines;
  lines.reserve(widths.size());
  int line = 0;
  double used = 0;
  for (const double width : widths) {
    used = used + gap + width;
    if (line == 0 || used > room) {
      ++line;
      used = width;
    }
    lines.push_back(line);
  }
  return lines;
}

std::string join(Span<const std::string_view> pieces, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    if (i > 0) text.append(separator);
    text.append(pieces[i]);
  }
  return text;
}

}  // namespace coppice

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/diff/compared_tables.h"
#include "report/tables/cells.h"
#include "report/tables/table_tools.h"
#include "report/tables/table_writers.h"
#include "report/text/palette.h"
#include "support/text.h"

namespace mpitrace {
namespace {

using Verdict = Comparison::Verdict;
using Changes = std::vector<const Change*>;

std::optional<double> percent_of(const Change& change) {
  if (change.before.value_or(0) == 0 || !change.after.known()) return std::nullopt;
  return 100 * static_cast<double>(*change.difference()) / static_cast<double>(*change.before);
}

std::string percent_text(const Change& change) {
  const std::optional<double> percent = percent_of(change);
  if (!percent) return change.before == 0 ? "new" : "?";
  return std::abs(*percent) >= 0.1 ? fmt::format("{:+.1f}%", *percent) : fmt::format("{:+.1g}%", *percent);
}

std::string subject_of(const Change& change) {
  return std::string(trim(fmt::format("{} {}", change.table, change.subject)));
}

template <class Wanted>
Changes changes_where(const Comparison& comparison, const Wanted& wanted) {
  Changes chosen;
  for (const Change& change : comparison.changes) {
    if (wanted(change)) chosen.push_back(&change);
  }
  return chosen;
}

std::string verdict_text(const Comparison& comparison) {
  if (comparison.verdict() == Verdict::kIncomplete)
    return "INCOMPLETE: an input has errors, so the comparison proves nothing";
  if (comparison.changes.empty()) return "PASS: no figure differs";
  const auto failing = std::ranges::count_if(comparison.changes, &Change::exceeds);
  return fmt::format(
      "{}: {} changed, and {} {} by more than {}%", failing > 0 ? "FAIL" : "PASS",
      counted(std::ssize(comparison.changes), "figure"), failing > 0 ? std::to_string(failing) : "none",
      comparison.options.growth_only ? "grew" : "did so", comparison.options.tolerance_percent);
}

/// Those that exceed the tolerance are the last to be cut.
Table change_table(std::string_view title, Changes changes, size_t most_rows) {
  const size_t left_out = changes.size() - std::min(changes.size(), most_rows);
  std::ranges::stable_sort(changes, std::greater<>(), &Change::exceeds);
  changes.resize(changes.size() - left_out);
  std::ranges::sort(changes);
  std::vector<Row> rows;
  for (const Change* change : changes) {
    rows.push_back({subject_of(*change), heading_of(change->figure), change->before, change->after,
                    change->difference(), percent_text(*change),
                    std::string(change->exceeds ? "FAIL" : "ok")});
  }
  const Columns columns = {"what", "figure", "old", "new", "change", "percent", "gate"};
  if (left_out > 0)
    rows.emplace_back(columns.size()).front() =
        fmt::format("({} more)", grouped_digits(static_cast<int64_t>(left_out)));
  return table_from("changes", title, columns, std::move(rows));
}

std::vector<Table> grew_and_shrank(const Comparison& comparison, size_t most_rows) {
  std::vector<Table> tables;
  for (const bool grew : {true, false}) {
    Changes changes = changes_where(
        comparison, [&](const Change& change) { return (change.difference().value_or(1) > 0) == grew; });
    if (!changes.empty())
      tables.push_back(change_table(grew ? "Grew" : "Shrank", std::move(changes), most_rows));
  }
  return tables;
}

void write_text(const Comparison& comparison, const TextStyle& style, Output& out) {
  const Palette palette(style.colour);
  out << "old: " << printable(comparison.old_source) << "\nnew: " << printable(comparison.new_source)
      << "\n\n";
  for (const Table& table : grew_and_shrank(comparison, style.most_rows)) {
    out << palette.bold(table.title) << '\n';
    write_columns(table, out, palette.heading_style());
    out << '\n';
  }
  for (const std::string& reason : comparison.incomplete) out << printable(reason) << '\n';
  out << (comparison.verdict() == Verdict::kPass ? palette.green(verdict_text(comparison))
                                                 : palette.red(verdict_text(comparison)))
      << '\n';
}

void write_markdown(const Comparison& comparison, const TextStyle& style, Output& out) {
  out << "### MPI traffic: " << verdict_text(comparison)
      << "\n\n- old: " << markdown_escaped(comparison.old_source)
      << "\n- new: " << markdown_escaped(comparison.new_source) << '\n';
  for (const std::string& reason : comparison.incomplete) out << "- " << markdown_escaped(reason) << '\n';
  for (const Table& table : grew_and_shrank(comparison, style.most_rows)) {
    out << "\n**" << table.title << "**\n\n";
    write_markdown(table, out);
  }
}

void write_json(const Comparison& comparison, Output& out) {
  constexpr const char* kVerdicts[] = {"pass", "fail", "incomplete"};
  JsonDocument document(out);
  document.add("old", comparison.old_source);
  document.add("new", comparison.new_source);
  document.add("tolerance_percent", comparison.options.tolerance_percent);
  document.add("growth_only", comparison.options.growth_only);
  document.add("verdict", std::string(kVerdicts[static_cast<size_t>(comparison.verdict())]));
  document.add({"incomplete", "", {"reason"}, comparison.incomplete.size(), [&](size_t position) {
                  return Row{comparison.incomplete[position]};
                }});
  document.add({"changes",
                "",
                {"table", "subject", "figure", "old", "new", "change", "percent", "exceeds"},
                comparison.changes.size(),
                [&](size_t position) {
                  const Change& change = comparison.changes[position];
                  const std::optional<double> percent = percent_of(change);
                  return Row{std::string(change.table),
                             change.subject,
                             std::string(change.figure),
                             change.before,
                             change.after,
                             change.difference(),
                             percent ? Cell(*percent) : Figure::unknown(),
                             change.exceeds};
                }});
  document.finish();
}

/// One test case for the inputs, and one for each table.
void write_junit(const Comparison& comparison, const TextStyle& style, Output& out) {
  std::string cases;
  const auto add_case = [&](std::string_view name, std::string_view element, std::string_view message,
                            const std::vector<std::string>& lines) {
    cases += fmt::format(R"(    <testcase classname="mpitrace-size.diff" name="{}">)", name);
    if (!lines.empty()) cases += fmt::format("<{} message=\"{}\">\n", element, message);
    for (const std::string& line : lines) cases += markup_escaped(line) + "\n";
    cases += lines.empty() ? "</testcase>\n" : fmt::format("</{}></testcase>\n", element);
  };
  add_case("inputs are complete", "error", "an input is incomplete", comparison.incomplete);
  int failures = 0;
  for (const ComparedTable& table : kComparedTables) {
    const Changes failing = changes_where(
        comparison, [&](const Change& change) { return change.exceeds && change.table == table.name; });
    std::vector<std::string> lines;
    for (const Change* change : std::span(failing).first(std::min(failing.size(), style.most_rows))) {
      lines.push_back(fmt::format("{}: {} went from {} to {} ({})", subject_of(*change),
                                  heading_of(change->figure), readable(change->before),
                                  readable(change->after), percent_text(*change)));
    }
    failures += failing.empty() ? 0 : 1;
    add_case(table.name, "failure", counted(std::ssize(failing), "figure") + " past the tolerance", lines);
  }
  const std::string counts =
      fmt::format(R"(tests="{}" failures="{}" errors="{}")", 1 + std::size(kComparedTables), failures,
                  comparison.incomplete.empty() ? 0 : 1);
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites " << counts
      << ">\n  <testsuite name=\"MPI traffic of " << markup_escaped(comparison.new_source) << "\" " << counts
      << ">\n"
      << cases << "  </testsuite>\n</testsuites>\n";
}

}  // namespace

void write_comparison(const Comparison& comparison, DiffFormat format, const TextStyle& style,
                      const TextSink& sink) {
  Output out(sink);
  if (format == DiffFormat::kText) write_text(comparison, style, out);
  if (format == DiffFormat::kJson) write_json(comparison, out);
  if (format == DiffFormat::kMarkdown) write_markdown(comparison, style, out);
  if (format == DiffFormat::kJunit) write_junit(comparison, style, out);
  out.flush();
}

}  // namespace mpitrace

// Run at build time: writes the manual page and the shell completion from the table of commands.

#include <fmt/format.h>
#include <fmt/os.h>
#include <fmt/ranges.h>

#include "cli/command_table.h"
#include "support/text.h"

namespace mpitrace::cli {
namespace {

std::string roff(std::string_view text) {
  std::string escaped;
  for (const char letter : text)
    escaped += letter == '-' ? "\\-" : letter == '\'' ? "\\(aq" : std::string(1, letter);
  return escaped;
}

std::string synopsis_of(const Command& command) {
  std::string line = fmt::format(".B {} {}\n[\\fIOPTIONS\\fR]", roff(kProgram), command.name);
  for (const Option& option : command.options()) {
    if ((option.traits & Option::kRequired) == 0) continue;
    const bool repeats = (option.traits & Option::kList) != 0;
    line += option.is_operand() ? fmt::format(" \\fI{}\\fR{}", option.names, repeats ? "..." : "")
                                : fmt::format(R"( \fB{}\fR \fI{}\fR)", roff(option.names), option.value);
  }
  return line + "\n.br\n";
}

std::string section_on(const Command& command) {
  std::string section = fmt::format(".SS {} {}\n{}.\n", roff(kProgram), command.name, roff(command.purpose));
  for (const Option& option : command.options()) {
    section += fmt::format(
        ".TP\n\\fB{}\\fR \\fI{}\\fR\n{}{}.\n",
        roff(fmt::format("{}", fmt::join(split(option.names, ','), ", "))), option.value, roff(option.help),
        option.choices.empty() ? "" : roff(fmt::format(" ({})", fmt::join(option.choices, ", "))));
  }
  return section;
}

std::string manual_page() {
  std::string page = fmt::format(".TH MPITRACE-SIZE 1 \"\" \"{} {}\"\n.SH NAME\n{} \\- {}\n.SH SYNOPSIS\n",
                                 kProgram, MPITRACE_VERSION, roff(kProgram),
                                 "exact byte counts for every call of a recorded MPI program");
  for (const Command& command : commands()) page += synopsis_of(command);
  page +=
      ".SH DESCRIPTION\nReplays a JSON or DUMPI trace with no MPI library. What the trace doesn\\(aqt "
      "determine is null, never a guess.\n"
      "The report goes to standard output; diagnostics and progress go to standard error.\n.SH COMMANDS\n";
  for (const Command& command : commands()) page += section_on(command);
  page += ".SH EXIT STATUS\n";
  for (size_t status = 0; status < std::size(kExitMeanings); ++status)
    page += fmt::format(".TP\n{}\n{}\n", status, roff(kExitMeanings[status]));
  page +=
      ".SH ENVIRONMENT\n.TP\nNO_COLOR\nTurns colour off.\n.TP\nTMPDIR\nWhere a large trace spills to.\n.SH "
      "EXAMPLES\n.nf\n";
  for (const Command& command : commands()) {
    for (const std::string_view example : split(command.examples, '\n'))
      page += roff(fmt::format("{} {}\n", kProgram, example));
  }
  return page + ".fi\n.SH SEE ALSO\nThe manual in share/doc/mpitrace\\-size under the installation prefix.\n";
}

std::string completion_case(const Command& command) {
  std::vector<std::string_view> names = {"--help", "--version"};
  std::string values;
  for (const Option& option : command.options()) {
    if (option.is_operand()) continue;
    names.push_back(split(option.names, ',').back());
    if (option.value.empty()) continue;
    values += fmt::format("        {}) words='{}' ;;\n", fmt::join(split(option.names, ','), " | "),
                          fmt::join(option.choices, " "));
  }
  return fmt::format(
      "    {})\n      case $previous in\n{}        *) [[ $current == -* ]] && words='{}' ;;\n      esac\n    "
      "  ;;\n",
      command.name.empty() ? "*" : command.name, values, fmt::join(names, " "));
}

std::string completion() {
  std::vector<std::string_view> names;
  std::string cases;
  for (const Command& command : commands().subspan(1)) {
    names.push_back(command.name);
    cases += completion_case(command);
  }
  return fmt::format(
      R"(# Bash completion for {0}. Zsh reads it after: autoload -U bashcompinit && bashcompinit
_mpitrace_size() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words='' files=''
  case ${{COMP_WORDS[1]}} in
{1}{2}  esac
  if [[ $COMP_CWORD == 1 && $current != -* ]]; then
    words='{3}' files=-f
  fi
  local IFS=$'\n'
  COMPREPLY=($(compgen $files -W "${{words// /$IFS}}" -- "$current"))
}}
complete -o default -o filenames -F _mpitrace_size {0}
)",
      kProgram, cases, completion_case(commands()[0]), fmt::join(names, " "));
}

}  // namespace
}  // namespace mpitrace::cli

// NOLINTNEXTLINE(bugprone-exception-escape): whatever runs this fails, with the message
int main(int argc, char** argv) {
  if (argc != 3) return 2;
  fmt::output_file(argv[1]).print("{}", mpitrace::cli::manual_page());
  fmt::output_file(argv[2]).print("{}", mpitrace::cli::completion());
}

#include "flags.hpp"
#include "help.hpp"

namespace gpusort::cli {
namespace {

std::string joined_choices(const Flag& flag) {
  std::string words;
  for (const std::string_view choice : flag.choices()) {
    words.append(words.empty() ? "" : " ").append(choice);
  }
  return words;
}

/// The options for `compgen` that complete a flag's value.
std::string bash_value(const Flag& flag) {
  if (flag.value == "FILE") return "-f";
  return flag.value == "DIR" ? "-d" : "-W '" + joined_choices(flag) + "'";
}

/// Returns the first sentence of a flag's help, for use between brackets within single quotes.
std::string zsh_summary(const Flag& flag) {
  std::string text;
  for (const char character : flag.help.substr(0, flag.help.find(". "))) {
    if (std::string_view("[]:\\").find(character) != std::string_view::npos) text += '\\';
    text += character == '\'' ? "'\\''" : std::string(1, character);
  }
  if (text.ends_with('.')) text.pop_back();
  return text;
}

std::string zsh_value(const Flag& flag) {
  if (!flag.takes_value()) return "";
  const std::string start = flag.needs_value() ? ":value:" : "::value:";
  if (flag.value == "FILE") return start + "_files";
  if (flag.value == "DIR") return start + "_files -/";
  return start + (flag.choices().empty() ? " " : '(' + joined_choices(flag) + ')');
}

}  // namespace

std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const Flag* flag : all_flags()) {
    const std::string name = "--" + std::string(flag->name);
    names += ' ' + name;
    if (!flag->takes_value()) continue;
    cases += "    " + name + '=';
    if (flag->needs_value()) cases += " | " + name;
    if (flag->needs_value() && flag->letter != 0) cases += std::string(" | -") + flag->letter;
    cases += ") kind=(" + bash_value(*flag) + ") ;;\n";
  }
  return R"(# Completion of gpusort-ext for bash.
_gpusort_ext() {
  local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} kind=(-f)
  if [[ $word == = ]]; then
    flag+='=' word=
  elif [[ $flag == = ]]; then
    flag=${COMP_WORDS[COMP_CWORD - 2]}=
  fi
  case $flag in
)" + cases +
         "    *) [[ $word != -* ]] || kind=(-W '" + names.substr(1) + R"(') ;;
  esac
  mapfile -t COMPREPLY < <(compgen "${kind[@]}" -- "$word")
}
complete -o filenames -F _gpusort_ext gpusort-ext
)";
}

std::string zsh_completion() {
  std::string script = "#compdef gpusort-ext\n\n_arguments -s -S \\\n";
  for (const Flag* flag : all_flags()) {
    const std::string summary = '[' + zsh_summary(*flag) + ']';
    if (flag->letter != 0) {
      script += std::string("  '*-") + flag->letter +
                (flag->needs_value() ? '+' + summary + zsh_value(*flag) : summary) + "' \\\n";
    }
    const char* joint = flag->needs_value() ? "=" : flag->takes_value() ? "=-" : "";
    script += "  '*--" + std::string(flag->name) + joint + summary + zsh_value(*flag) + "' \\\n";
  }
  return script + "  '*:file:_files'\n";
}

}  // namespace gpusort::cli

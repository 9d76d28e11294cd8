# shellcheck shell=bash
# What the checks of the tutorials share.

# page_commands PAGE [HEADING]: prints the commands in the ```sh blocks of a Markdown page, in order. With a HEADING,
# such as "On Slurm", it prints only those between that heading and the next. It fails if there are none.
page_commands() {
  HEADING=${2:-} awk '
    /^```/ { is_shell = !is_fenced && $0 == "```sh"; is_fenced = !is_fenced; next }
    !is_fenced && /^#+ / { heading = $0; sub(/^#+ /, "", heading) }
    is_shell && (ENVIRON["HEADING"] == "" || heading == ENVIRON["HEADING"]) { print; found = 1 }
    END { exit !found }
  ' "$1" || {
    echo "error: $1 has no sh block${2:+ under \"$2\"}" >&2
    return 1
  }
}

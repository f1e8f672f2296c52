"""imitate completion"""

import inspect
import os
from importlib import import_module
from typing import Literal, get_args, get_origin

from imitation.cli import COMMANDS
from imitation.cli.options import call_with_options
from imitation.config.composition import group_options, known_keys

SCRIPTS = {
    "bash": "complete -o nospace -o default -C 'imitate completion' imitate",
    "zsh": """\
_imitate() {
  compadd -Q -S '' -- ${(f)"$(COMP_LINE="$words[1,CURRENT]" imitate completion)"} ||
    { compset -P '*='; _files; }
}
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }
compdef _imitate imitate""",
}


def main(arguments: list[str]) -> None:
    if (line := os.environ.get("COMP_LINE")) is None:
        call_with_options(completion, arguments)
        return
    *before, word = line[: int(os.environ.get("COMP_POINT", len(line)))].split(" ")
    # bash names the part of the word that it will replace, which starts after any "=".
    kept = len(word) - len(arguments[1]) if arguments[1:] else 0
    for candidate in sorted(candidates([each for each in before if each][1:], word)):
        if candidate.startswith(word):
            print(candidate[kept:])


def completion(shell: Literal["bash", "zsh"] = "bash") -> None:
    """usage: imitate completion [shell=bash|zsh]

    Prints the lines that make Tab complete commands, keys and options. Put one of these in
    ~/.bashrc or ~/.zshrc:

      eval "$(imitate completion)"
      eval "$(imitate completion shell=zsh)"
    """
    print(SCRIPTS[shell])


def candidates(before: list[str], word: str) -> list[str]:
    """Where there are none, the shell offers files."""
    if not before:
        return [f"{command} " for command in COMMANDS]
    if before[0] not in COMMANDS:
        return []
    keys = _keys(before[0], before[1:])
    key, equals, _ = word.partition("=")
    if not equals:
        return [f"{name}=" for name in keys]
    typed = word[: max(word.rfind(","), len(key)) + 1]  # A sweep lists several options.
    return [typed + option for option in keys.get(key, ())]


def _keys(command: str, arguments: list[str]) -> dict[str, list[str]]:
    """Each with its options, where they can be listed."""
    if command == "train":
        return {key: [] for key in known_keys(arguments)} | group_options()
    function = getattr(import_module(f"imitation.cli.{command}"), command)
    keys: dict[str, list[str]] = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if name == "overrides":
            overrides = _keys("train", arguments).items()
            groups = ("demos", "env") if command == "check" else ("env",)
            keys |= {k: options for k, options in overrides if k.split(".")[0] in groups}
        elif isinstance(parameter.default, bool):
            keys[name] = ["true", "false"]
        else:
            is_choice = get_origin(parameter.annotation) is Literal
            keys[name] = list(get_args(parameter.annotation)) if is_choice else []
    return keys

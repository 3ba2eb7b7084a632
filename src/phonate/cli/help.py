"""The help pages. Typer's own show Python's types, in a form that changes from release to release."""

from typing import Any, NamedTuple

from typer.core import TyperCommand, TyperGroup


class Item(NamedTuple):
    term: str
    """As it is typed, such as `-o, --output DIR`."""
    text: str


def sections_of(command: Any) -> dict[str, list[Item]]:
    """A command's subcommands, arguments and options, under their headings."""
    sections: dict[str, list[Item]] = {}

    def add(part: Any, usual_heading: str, item: Item) -> None:
        heading = part.rich_help_panel if isinstance(part.rich_help_panel, str) else usual_heading
        sections.setdefault(heading, []).append(item)

    for name, subcommand in getattr(command, "commands", {}).items():
        add(subcommand, "Commands", Item(name, subcommand.help.partition("\n\n")[0]))
    for argument in _parameters(command, "argument"):
        add(argument, "Arguments", Item(argument.metavar, argument.help))
    for option in sorted(_parameters(command, "option"), key=lambda one: bool(one.rich_help_panel)):
        names = ", ".join(sorted(option.opts, key=len))
        value = "" if option.is_flag else f" {option.metavar or option.name.upper()}"
        add(option, "Options", Item(names + value, _told(option)))
    return sections


def usage_of(command: Any) -> list[str]:
    """What follows a command's name."""
    if isinstance(command, TyperGroup):
        return ["COMMAND", "..."]
    arguments, options = _parameters(command, "argument"), _parameters(command, "option")
    return [
        *(one.metavar if one.required else f"[{one.metavar.strip('[]')}]" for one in arguments),
        *(f"{min(one.opts, key=len)} {one.metavar}" for one in options if one.required),
        *["[OPTIONS]"] * any(not one.required for one in options),
    ]


def _parameters(command: Any, kind: str) -> list[Any]:
    return [one for one in command.params if one.param_type_name == kind and not one.hidden]


def _told(option: Any) -> str:
    sentences = [option.help]
    if option.required:
        sentences.append("Required.")
    elif option.default is not None and not option.is_flag:
        default = f"{option.default:g}" if isinstance(option.default, float) else option.default
        sentences.append(f"The default is {default}.")
    if option.envvar:
        sentences.append(f"You can also set {option.envvar}.")
    return " ".join(sentences)


class _PlainHelp:
    """The epilog is an example of the command."""

    help: str | None
    epilog: str | None

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return usage_of(self)

    def format_help(self, ctx: Any, formatter: Any) -> None:
        formatter.write(f"Usage: {' '.join([ctx.command_path, *usage_of(self)])}\n\n")
        formatter.write_text(self.help)
        if self.epilog:
            formatter.write(f"\nExample:\n  {self.epilog}\n")
        for heading, items in sections_of(self).items():
            with formatter.section(heading):
                formatter.write_dl(items, col_max=24)
        if isinstance(self, TyperGroup):
            formatter.write(f"\nFor a command's options, run: {ctx.command_path} COMMAND --help\n")


class Command(_PlainHelp, TyperCommand):
    pass


class Group(_PlainHelp, TyperGroup):
    pass

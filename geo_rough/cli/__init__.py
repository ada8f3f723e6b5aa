"""The geo-rough command. A subcommand is imported only when it is used, so help is quick."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from .. import __version__

_COMMANDS = {
    "run": ("fit", "Do the whole job of a recipe."),
    "table": ("fit", "Write a knowledge table."),
    "fit": ("fit", "Reduce the attributes and learn rules."),
    "rules": ("fit", "Print or export a model's rules."),
    "classify": ("classify", "Classify a layer or a grid."),
    "mosaic": ("classify", "Classify many rasters as one scene."),
    "assess": ("assess", "Cross-validate, or check against a reference."),
    "why": ("classify", "Explain the class of one place."),
    "recount": ("fit", "Make a model of edited rules."),
    "change": ("assess", "Model land-use change between two maps."),
    "analyze": ("analyze", "Find the core, reducts and approximations."),
    "infer": ("analyze", "Decide from incomplete facts."),
}


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # Rules hold ≤, which the code page of a Windows pipe cannot encode.
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        # On Windows, click would expand a glob even where it is quoted.
        return super().main(*arguments, **{"windows_expand_args": False, **options})

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(
            import_module(f".{_COMMANDS[cmd_name][0]}", __name__), cmd_name
        )
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="geo-rough")
def main() -> None:
    """Classify GIS layers with readable rough-set rules."""

"""The commands. They load the engine only when they run, so that --help and info never wait for torch."""

import io
import sys
from typing import Annotated

import typer

from spdda_engine.cli import assessing, demo, describing, mapping, run, study, training
from spdda_engine.cli.terminal import tell
from spdda_engine.errors import ChoiceNeeded, Stopped
from spdda_engine.explaining import explain

INTERRUPTED = 130

app = typer.Typer(
    help="Label one hyperspectral scene, and map others.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (describing.info, training.train, training.refine, mapping.classify, mapping.augment):
    app.command()(command)
for judging in (assessing.assess, assessing.areas, assessing.sample):
    app.command()(judging)
app.command()(run.run)
app.command()(demo.demo)
app.add_typer(study.app, name="study")


@app.callback(invoke_without_command=True)
def _version(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    if version:
        from importlib import metadata

        print(f"spdda {metadata.version('spdda')}")
        raise typer.Exit


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows lacks most scripts
    try:
        app()
    except ChoiceNeeded as error:
        tell([str(error), f"Give --{error.option.replace('_', '-')} one of: {', '.join(error.choices)}"])
        sys.exit(1)
    except Stopped:
        tell(["Stopped."])
        sys.exit(INTERRUPTED)
    except Exception as error:
        tell([explain(error)])
        sys.exit(1)

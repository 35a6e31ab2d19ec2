"""The `texterase` command. A subcommand's module, with its dependencies, is imported only when it runs."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import redirect_stderr, redirect_stdout

from texterase_gui.cli.arguments import Command, parse_arguments
from texterase_gui.cli.streams import FailSafeStream
from texterase_gui.errors import TexteraseError, is_allocation_failure


def main(argv: Sequence[str] | None = None) -> int:
    """Return the exit code: 0 on success, 1 if any photo failed, 130 if interrupted. Usage errors exit with 2."""
    with redirect_stdout(FailSafeStream(sys.stdout)) as stdout, redirect_stderr(FailSafeStream(sys.stderr)):
        try:
            exit_code = _run_command(parse_arguments(sys.argv[1:] if argv is None else list(argv)))
        finally:
            stdout.flush()
        return _report_error(f"stdout cannot be written ({stdout.error.strerror}).") if stdout.error else exit_code


def _run_command(arguments: Namespace) -> int:
    try:
        return _load_handler(arguments.command)(arguments)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if is_allocation_failure(error):
            return _report_error("There is not enough memory. Close other programs, or use smaller inputs.")
        if isinstance(error, TexteraseError):
            return _report_error(error)
        raise


def _report_error(message: object) -> int:
    """Print `message`, and return the exit code."""
    from texterase_gui.cli.console import print_error

    print_error(message)
    return 1


def _load_handler(command: Command) -> Callable[[Namespace], int]:
    """Import and return the function that runs `command`."""
    match command:
        case Command.EDIT:
            from texterase_gui.cli.edit import run_edit_command

            return run_edit_command
        case Command.ERASE:
            from texterase_gui.cli.erase import run_erase_command

            return run_erase_command
        case Command.FIND:
            from texterase_gui.cli.find import run_find_command

            return run_find_command
        case Command.TRAIN:
            from texterase_gui.cli.train import run_train_command

            return run_train_command
        case Command.MEASURE:
            from texterase_gui.cli.measure import run_measure_command

            return run_measure_command

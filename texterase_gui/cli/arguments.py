"""The argument parser of each command. Importing this module loads no image library."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from texterase_gui.cli.argument_types import (
    build_number_parser,
    parse_box,
    parse_format,
    parse_kinds,
    parse_path,
    parse_query,
)
from texterase_gui.constants import (
    ENGINES,
    EXPORT_FORMAT_SUFFIXES,
    FINISHES,
    KINDS,
    MAX_COORDINATE,
    MAX_GROWTH,
    METADATA_LEVELS,
)


class Command(StrEnum):
    """The values are the subcommand names. `EDIT` has no subcommand: it is the default."""

    EDIT = "edit"
    ERASE = "erase"
    FIND = "find"
    TRAIN = "train"
    MEASURE = "measure"


class Measurement(StrEnum):
    """The values are the names that `texterase measure` accepts and prints."""

    QUALITY = "quality"
    REMOVAL = "removal"
    AUTOMATIC_REMOVAL = "sweep"
    GRAIN = "grain"
    TEXTURE = "texture"
    OVERLAY = "overlay"
    TINT = "tint"
    LEAK = "leak"
    IDENTICAL = "identical"
    DETECTION = "finding"
    SPEED = "speed"


class _Subcommand(NamedTuple):
    description: str
    add_arguments: Callable[[ArgumentParser], None]


def parse_arguments(argv: list[str]) -> Namespace:
    """Parse `argv`, which excludes the program name. The result's `command` attribute is a `Command`."""
    if not argv or argv[0] not in _SUBCOMMANDS:
        return _build_editor_parser().parse_args(argv)
    command = Command(argv[0])
    subcommand = _SUBCOMMANDS[command]
    parser = ArgumentParser(f"texterase {command}", description=subcommand.description)
    parser.set_defaults(command=command)
    subcommand.add_arguments(parser)
    # Without a leading space, argparse parses a --box value with a negative X as an option.
    tokens = [f" {token}" if re.match(r"-[\d.]+\s*,", token) else token for token in argv[1:]]
    return parser.parse_intermixed_args(tokens)


def _build_editor_parser() -> ArgumentParser:
    summary = " ".join(f"`texterase {name}`: {subcommand.description}" for name, subcommand in _SUBCOMMANDS.items())
    parser = ArgumentParser("texterase", description="Open the editor.", epilog=f"{summary} Each has its own --help.")
    parser.set_defaults(command=Command.EDIT)
    parser.add_argument("input_paths", nargs="*", type=parse_path, metavar="PHOTO|DIRECTORY")
    parser.add_argument("--add-to-menu", action="store_true", help="install a Linux desktop entry, and exit")
    return parser


def _add_input_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("input_paths", nargs="+", type=parse_path, metavar="PHOTO|DIRECTORY")
    parser.add_argument(
        "-r",
        "--recursive",
        action="store_true",
        help="include subdirectories, and mirror them in the output and marks directories",
    )


def _add_search_arguments(add_option: Callable[..., object], kinds_option: str, kinds_help: str) -> None:
    add_option(kinds_option, dest="kinds", action="extend", default=[], type=parse_kinds, help=kinds_help)
    add_option(
        "--match",
        dest="queries",
        action="append",
        default=[],
        type=parse_query,
        metavar="TEXT",
        help="this text, ignoring case and spacing",
    )


def _add_erase_arguments(parser: ArgumentParser) -> None:
    _add_input_arguments(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE|DIRECTORY")

    add_option = parser.add_argument_group("mark sources", "Each is repeatable, and all are combined.").add_argument
    add_option(
        "--box",
        dest="boxes",
        action="append",
        default=[],
        type=parse_box,
        metavar="X,Y,W,H",
        help="in pixels of the upright photo",
    )
    add_option(
        "--marks",
        dest="marks_paths",
        action="append",
        default=[],
        type=parse_path,
        metavar="FILE|DIRECTORY",
        help="labelme JSON; the files in a directory are matched to photos by name",
    )
    add_option(
        "--mask",
        dest="mask_paths",
        action="append",
        default=[],
        type=parse_path,
        metavar="IMAGE",
        help="an image of the photo's size; pixels lighter than its background are erased",
    )
    _add_search_arguments(add_option, "--find", f"any of {','.join(KINDS)}")

    add_option = parser.add_argument_group("erase settings").add_argument
    add_option(
        "--engine", type=str.lower, choices=ENGINES, help="default: mtrnet; window with no marks erases all text"
    )
    add_option("--finish", type=str.lower, choices=FINISHES, help="default: private; detail is not for secrets")
    add_option(
        "--growth",
        type=build_number_parser(int, 0, MAX_GROWTH),
        metavar="PIXELS",
        help="default: depends on each mark's thickness",
    )
    add_option("--whole-image", action="store_true", help="MTRNet's single pass over the whole photo at 256 px")
    add_option("--weights", type=parse_path, metavar="FILE", help="weights from `texterase train`")

    add_option = parser.add_argument_group("export options").add_argument
    add_option("--format", type=parse_format, choices=list(EXPORT_FORMAT_SUFFIXES), help="default: the input's format")
    add_option(
        "--quality",
        type=build_number_parser(int, 1, 100),
        metavar="1-100",
        help="default: as close to the input as possible",
    )
    add_option(
        "--longest-side",
        type=build_number_parser(int, 1, MAX_COORDINATE),
        metavar="PIXELS",
        help="downscale to this size; never upscales",
    )
    add_option("--srgb", action="store_true", help="convert to sRGB")
    add_option(
        "--metadata", type=str.lower, choices=METADATA_LEVELS, default="share", help="default: share, which has no GPS"
    )
    add_option("--for-posting", action="store_true", help="sRGB JPEG at quality 90, at most 2048 px")
    add_option("--overwrite", action="store_true", help="replace existing files")


def _add_find_arguments(parser: ArgumentParser) -> None:
    _add_input_arguments(parser)
    add_option = parser.add_argument_group("search options", "Each is repeatable, and all are combined.").add_argument
    _add_search_arguments(add_option, "--kinds", f"any of {','.join(KINDS)}; default: phone, unless --match is given")

    add_option = parser.add_argument
    add_option(
        "-o",
        "--output",
        dest="output_directory",
        type=parse_path,
        metavar="DIRECTORY",
        help="write a marks file for each photo",
    )
    add_option("--json", action="store_true", help="print the results as JSON")
    add_option("--overwrite", action="store_true", help="replace existing marks files")


def _add_train_arguments(parser: ArgumentParser) -> None:
    add_option = parser.add_argument
    add_option(
        "--photos",
        type=parse_path,
        required=True,
        metavar="DIRECTORY",
        help="background photos, with as little text as possible",
    )
    add_option("--fonts", type=parse_path, required=True, metavar="DIRECTORY")
    add_option(
        "-o",
        "--output",
        type=parse_path,
        required=True,
        metavar="DIRECTORY",
        help="training resumes if it contains a checkpoint",
    )
    add_option(
        "--labelled",
        type=parse_path,
        action="append",
        default=[],
        metavar="DIRECTORY",
        help="a dataset of real text: images/, marks/, strokes/",
    )
    add_option(
        "--engine",
        choices=(*ENGINES, "sifter", "matte", "inpainter"),
        default="mtrnet",
        help="the network to train; sifter is the word classifier that verifies the window engine's detections",
    )
    add_option("--preset", choices=("compact", "paper"), default="compact")
    add_option("--minutes", type=build_number_parser(float, 0.001, 10**6), default=60, help="time limit (default: 60)")
    add_option(
        "--steps",
        type=build_number_parser(int, 1, 10**9),
        help="total step count of the run; default: as many as fit in --minutes",
    )
    add_option("--batch", type=build_number_parser(int, 2, 4096), default=16, help="batch size (default: 16)")
    add_option("--seed", type=build_number_parser(int, 0, 2**63 - 1), default=0)
    add_option("--start", type=parse_path, metavar="WEIGHTS", help="fine-tune these weights")
    add_option(
        "--backbone",
        type=parse_path,
        metavar="FILE",
        help="pretrained weights: a ResNet-18 for the sifter, or the VGG-16 for the inpainter's perceptual loss",
    )
    add_option(
        "--rate", type=build_number_parser(float, 0, 100), default=1, help="multiplier for the preset's learning rate"
    )
    add_option(
        "--adversarial",
        type=build_number_parser(float, 0, 100),
        metavar="WEIGHT",
        help="weight of the adversarial loss",
    )
    add_option(
        "--no-mask",
        dest="uses_mask",
        action="store_false",
        help="the paper's ablation: omit the mask from the network's input",
    )
    add_option("--threads", type=build_number_parser(int, 1, 1024), help="thread count (default: one per core)")


def _add_measure_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "name_or_directory",
        metavar="MEASUREMENT|DIRECTORY",
        help=f"one of {', '.join(Measurement)}; or a directory, to run every measurement that applies to it",
    )
    parser.add_argument(
        "directories",
        nargs="*",
        type=parse_path,
        metavar="DIRECTORY",
        help="contains images/, marks/ and optionally clean/; or only photos",
    )
    add_option = parser.add_argument
    add_option("-o", "--output", type=parse_path, metavar="DIRECTORY", help="write before-and-after contact sheets")
    add_option("--engine", choices=ENGINES)
    add_option("--finish", choices=FINISHES)
    add_option("--weights", type=parse_path, metavar="FILE")
    add_option(
        "--samples",
        type=build_number_parser(int, 200, 10**6),
        default=10_000,
        help="leak: digit count per case (default: 10000)",
    )
    add_option(
        "--digits", type=build_number_parser(int, 1, 20), default=10, help="leak: digit count per mark (default: 10)"
    )
    add_option(
        "--reader-width",
        type=build_number_parser(int, 4, 256),
        default=16,
        help="leak: channel count of the attack classifier (default: 16)",
    )
    add_option(
        "--lama", metavar="SECONDS|SCRIPT", help="speed: LaMa's time for a 600x120 mark, or a script that prints it"
    )
    add_option("--resnet", type=parse_path, metavar="FILE", help="texture: model.safetensors of timm/resnet18.a1_in1k")


_SUBCOMMANDS: dict[str, _Subcommand] = {
    Command.ERASE: _Subcommand("Erase text from photos.", _add_erase_arguments),
    Command.FIND: _Subcommand("Find phone numbers and other text.", _add_find_arguments),
    Command.TRAIN: _Subcommand("Train an engine.", _add_train_arguments),
    Command.MEASURE: _Subcommand("Measure quality, privacy and speed.", _add_measure_arguments),
}

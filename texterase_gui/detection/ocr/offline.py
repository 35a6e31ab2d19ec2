"""The only constructor of `RapidOCR` instances, which never use the network."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from texterase_gui.errors import TexteraseError


def create_offline_ocr(parameters: Mapping[str, object]) -> Any:
    """Return a `RapidOCR` with `parameters` and the models in its wheel. Raise `TexteraseError` if one is damaged."""
    import onnxruntime  # type: ignore[import-untyped]
    from rapidocr import RapidOCR

    # ORT_DISABLE_TELEMETRY, which the package sets, has no effect if the host program imported onnxruntime earlier.
    onnxruntime.disable_telemetry_events()
    # Without `model_path`, rapidocr downloads a model that is missing or fails its checksum.
    model_paths = {f"{section}.model_path": str(_get_verified_model_path(section)) for section in ("Det", "Cls", "Rec")}
    return RapidOCR(params={"Global.log_level": "critical", **parameters, **model_paths})


def _get_verified_model_path(section: str) -> Path:
    """Return the path of the default model for `section` of rapidocr's configuration."""
    from rapidocr.inference_engine.base import FileInfo, InferSession
    from rapidocr.main import DEFAULT_CFG_PATH
    from rapidocr.utils.parse_parameters import ParseParams

    config = ParseParams.load(DEFAULT_CFG_PATH)[section]
    model_info = InferSession.get_model_url(
        FileInfo(config.engine_type, config.ocr_version, config.task_type, config.lang_type, config.model_type)
    )
    path = DEFAULT_CFG_PATH.with_name("models") / Path(model_info["model_dir"]).name
    # rapidocr skips the checksum of an explicit `model_path`, and corrupt weights can load and then miss text.
    try:
        with path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() == model_info["SHA256"]:
                return path
        cause = "is damaged (SHA-256 mismatch)"
    except OSError as error:
        cause = f"cannot be read ({error.strerror})"
    raise TexteraseError(f"{path}: the OCR model {cause}. Reinstall the rapidocr package.")

"""Keeping the libraries that gritner uses from reporting to their makers."""

import os
import sys

SWITCHES = (
    "ORT_DISABLE_TELEMETRY",  # ONNX Runtime's events and device identifier.
    "HF_HUB_DISABLE_TELEMETRY",  # The hub client's and hf-xet's reports, and their survey of the environment.
    "DISABLE_SAFETENSORS_CONVERSION",  # Transformers would ask a service to convert a model's weights.
)


def turn_off() -> None:
    """The libraries read these once, as they start. Child processes inherit them."""
    os.environ.update(dict.fromkeys(SWITCHES, "1"))
    if hub := sys.modules.get("huggingface_hub.constants"):
        hub.HF_HUB_DISABLE_TELEMETRY = True  # type: ignore[attr-defined]
    if runtime := sys.modules.get("onnxruntime"):
        runtime.disable_telemetry_events()

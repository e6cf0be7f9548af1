"""What every HTML page shares: escaping, and a policy that lets only its own script run."""

import base64
import hashlib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any


def rendered(template: str, script: str | None = None, **values: Any) -> Iterator[str]:
    """`template` and `script` name files in this package."""
    from jinja2 import Environment, PackageLoader

    code = files("gritner.report").joinpath(script).read_text("utf-8") if script else ""
    environment = Environment(loader=PackageLoader("gritner.report", ""), autoescape=True, trim_blocks=True)
    script_hash = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return environment.get_template(template).generate(script=code, script_hash=script_hash, **values)

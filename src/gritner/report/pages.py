"""What every HTML page shares: escaping, and a policy that lets only its own script run."""

import base64
import hashlib
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from gritner.report.sheets import hue


def rendered(template: str, *scripts: str, **values: Any) -> Iterator[str]:
    """`template` and `scripts` name files in the gritner package. The scripts are joined into one module."""
    from jinja2 import Environment, PackageLoader

    code = "\n".join(files("gritner").joinpath(script).read_text("utf-8") for script in scripts)
    environment = Environment(loader=PackageLoader("gritner", ""), autoescape=True, trim_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    script_hash = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return environment.get_template(template).generate(
        script=code, script_hash=script_hash, hue=hue, **values
    )
